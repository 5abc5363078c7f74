import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startMcp } from '../mock/mcp.mjs';
import { ask, folderOf, inProject, lastText, mockFor, tabloom } from './support.mjs';

const FLOW = 'Configs/Workflows/tabloom/Flow.json';
const calls = (name, args) => (body) => (body.messages.at(-1).role === 'tool' ? `Got: ${lastText(body)}` : { toolCalls: [{ name, arguments: args }] });

test("a model's MCP calls need --allow-tools, and a suite of them --allow-effects too", async (t) => {
  const [server, mock] = [await startMcp(), await mockFor(t, { fallback: calls('high_water', { port: 'Brest' }) })];
  t.after(server.close);
  const files = { [FLOW]: [ask('Go', { useTools: [{ mcp: 'tides' }] })], 'Configs/MCPServers/tides.json': { url: server.url }, 'sheet.csv': 'message,__expected\nWhen?,contains: 14:05' };
  const command = (...args) => tabloom(files, [...args, '--workflow', 'Flow', '--server', mock.url]);

  assert.match((await command('run', 'When?')).stderr, /warning: .* the command was not given --allow-tools/);
  assert.match((await command('test', 'sheet.csv', '--allow-tools')).stderr, /give --allow-effects/);
  assert.deepEqual(server.calls, []);
  const allowed = await command('run', 'When?', '--allow-tools', '--steps');
  assert.equal(allowed.stdout, 'Got: High water in Brest is at 14:05.\n');
  assert.match(allowed.stderr, /\[1\/1\] high_water .*\n {4}{"port":"Brest"}\n {4}High water/);
  assert.equal((await command('test', 'sheet.csv', '--allow-tools', '--allow-effects')).status, 0);
});

test("the setup's modules run once pyodide is installed, and a model's code never does", async (t) => {
  const mock = await mockFor(t, { fallback: calls('python', { code: 'print(1)' }) });
  const cwd = folderOf({
    [FLOW]: [{ type: 'PythonModule', module_path: '/srv/wilmer/scripts/key.py' }],
    'scripts/key.py': 'import os, words\ndef Invoke(): return words.LEAD + os.environ.get("TABLOOM_API_KEY", "no key")',
    'scripts/words.py': 'LEAD = "It sees "',
  });
  const run = (...args) => tabloom(cwd, ['run', 'Go', ...args], { env: { TABLOOM_API_KEY: 'sk-secret-1234' } });
  assert.match((await run('--workflow', 'Flow')).stderr, /npm install pyodide/);

  symlinkSync(inProject('node_modules/pyodide'), join(cwd, '../node_modules/pyodide'));
  assert.equal((await run('--workflow', 'Flow')).stdout, 'It sees no key\n');
  assert.match((await run('--workflow', 'Calculate with Python', '--server', mock.url)).stdout, /a model's code is not run here/);
});
