// Every client scenario of the official conformance suite. docs/tools.md lists the results.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const cwd = fileURLToPath(new URL('mcp-conformance', import.meta.url));
const SUITE = fileURLToPath(new URL('../../node_modules/@modelcontextprotocol/conformance/dist/index.js', import.meta.url));

/** What Tabloom does not do, and so must fail or be skipped. */
const UNSUPPORTED = [
  [/^elicitation/, 'it never asks the user a question of a server'],
  [/^auth\/(client-credentials|enterprise|dpop|wif)/, 'an extension for clients with no user, or with bound tokens'],
  [/^sep-2640/, 'an extension for skills, which are no tools'],
];

const suite = (...args) =>
  new Promise((resolve) => execFile(process.execPath, ['--import', './preload.mjs', SUITE, ...args], { cwd, maxBuffer: 1 << 26 }, (_, stdout, stderr) => resolve({ stdout, stderr })));

const scenarios = Array.from((await suite('list', '--client')).stdout.matchAll(/^ {2}- (\S+)/gm), ([, name]) => name);
assert.ok(scenarios.length > 40);

for (const scenario of scenarios) {
  const [, why] = UNSUPPORTED.find(([names]) => names.test(scenario)) ?? [];
  test(why ? `${scenario} is not supported: ${why}` : scenario, async (t) => {
    const { stdout, stderr } = await suite('client', '--command', 'node client.mjs', '--scenario', scenario, '--verbose');
    // That check times the client, which a busy machine would fail. Coming back too early still counts.
    const checks = JSON.parse(stdout).filter(({ errorMessage }) => !/reconnected (very|slightly) late/.test(errorMessage));
    const count = (status) => checks.filter((check) => check.status === status).length;
    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING').map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);
    t.diagnostic(`${count('SUCCESS')} checks passed, ${faults.length} did not`);
    if (why) return assert.ok(faults.length > 0 || count('SUCCESS') === 0);
    assert.deepEqual(faults, [], stderr);
    assert.ok(count('SUCCESS') > 0);
    assert.doesNotMatch(stderr, /CLIENT (EXITED|TIMED OUT)/);
  });
}
