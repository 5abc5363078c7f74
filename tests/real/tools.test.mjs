// The small model does not call tools, so each request goes to the real server, and a script gives the answers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startMcp } from '../mock/mcp.mjs';
import { startMock } from '../mock/mock-llm.mjs';
import { Engine, filesOf, node } from '../package/support.mjs';
import { LLAMA, MODEL, OLLAMA, SLOW } from './support.mjs';

const WORKFLOW = [node('When is high water in Brest?', { useTools: [{ mcp: 'tides' }, { python: true }], maxToolRounds: 3, maxResponseSizeInTokens: 20 })];
const call = (name, args) => ({ name, arguments: args });

/** Ollama takes tools only for a model whose template has a place for them. */
const TEMPLATE = `{{ if .Tools }}Tools: {{ range .Tools }}{{ . }}{{ end }}{{ end }}
{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

async function modelWithTools(t, url) {
  const model = `${MODEL}-tools`;
  const response = await fetch(`${url}/api/create`, { method: 'POST', body: JSON.stringify({ model, from: MODEL, template: TEMPLATE, stream: false }) });
  assert.equal(response.status, 200, await response.text());
  t.after(() => fetch(`${url}/api/delete`, { method: 'DELETE', body: JSON.stringify({ model }) }));
  return model;
}

async function run(t, { url, apiType }, model, options) {
  const tides = await startMcp();
  t.after(tides.close);
  const files = filesOf(WORKFLOW, { endpoint: url, apiTypeConfigFileName: apiType, modelNameToSendToAPI: model, apiKey: '' });
  files['Configs/MCPServers/tides.json'] = JSON.stringify({ url: tides.url });
  const engine = new Engine({ files, user: 'demo', ...options });
  t.after(() => engine.free());
  return engine.run({ messages: [{ role: 'user', content: 'Go.' }] });
}

for (const server of [LLAMA, OLLAMA]) {
  test(`${server.name} takes every round of a tool loop`, SLOW, async (t) => {
    const mock = await startMock();
    t.after(mock.close);
    mock.replies.push({ toolCalls: [call('high_water', { port: 'Brest' }), call('fail', {})] }, { toolCalls: [call('unknown', {})] }, 'At five past two.');
    const answers = [];
    async function both(url, init) {
      if (!url.startsWith(server.url)) return fetch(url, init);
      const real = await fetch(url, init);
      answers.push({ status: real.status, body: await real.text() });
      return fetch(url.replace(server.url, mock.url), init);
    }
    const model = server === OLLAMA ? await modelWithTools(t, server.url) : MODEL;
    assert.equal((await run(t, server, model, { fetch: both })).reply, 'At five past two.');
    assert.deepEqual(answers.map(({ status }) => status), [200, 200, 200], JSON.stringify(answers));
    assert.ok(answers.every(({ body }) => !body.includes('"error"')));
    t.diagnostic(`The model itself made calls in ${answers.filter(({ body }) => body.includes('"tool_calls"')).length} of 3 answers.`);
  });
}

test('Ollama says so if a model takes no tools', SLOW, (t) => assert.rejects(run(t, OLLAMA, MODEL), /does not support tools/));
