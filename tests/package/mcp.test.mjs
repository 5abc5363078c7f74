// The MCP client against servers of the official SDK, and against servers that misbehave.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { listen } from '../browser/support/servers.mjs';
import { eventually } from '../browser/support/waiting.mjs';
import { KINDS, said, startMcp, TOOLS } from '../mock/mcp.mjs';
import { node, start } from './support.mjs';

const WITH_TOOLS = [node('Go.', { useTools: [{ mcp: 'tides' }] })];
const call = (tool, args, more) => [{ type: 'MCPToolCall', server: 'tides', tool, arguments: args, ...more }];
const calling = (...calls) => ({ toolCalls: calls.map(([name, args]) => ({ name, arguments: args })) });
const results = (mock) => mock.calls.at(-1).body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

/** An engine whose server `tides` is `server`. `file` adds to that server's file, and `more` to the files. */
async function connected(t, server, workflow, { file, more, ...options } = {}) {
  t.after(server.close);
  const files = { 'Configs/MCPServers/tides.json': JSON.stringify({ transport: 'streamable_http', url: server.url, ...file }), ...more };
  const { engine, mock } = await start(t, workflow, { files, ...options });
  return { mock, run: (content = 'Brest', more) => engine.run({ messages: [{ role: 'user', content }], ...more }) };
}

/** A server without a handshake that gives `answer(message)` as each result. */
const scripted = (answer) =>
  listen(async (request, response) => {
    const message = await json(request);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ id: message.id, result: { resultType: 'complete', ...answer(message) } }));
  });

for (const kind of KINDS) {
  test(`a model gets every page of tools and the results of its calls, in order: ${kind}`, async (t) => {
    const server = await startMcp({ kind });
    const { mock, run } = await connected(t, server, WITH_TOOLS);
    mock.replies.push(calling(['wait', { ms: 50 }], ['high_water', { port: 'São Tomé' }], ['fail', {}]), 'At five past two.');
    assert.equal((await run()).reply, 'At five past two.');
    assert.deepEqual(mock.calls[0].body.tools.map((tool) => tool.function.name), TOOLS.map(({ name }) => name));
    assert.deepEqual(results(mock), ['Waited 50 ms.', 'High water in São Tomé is at 14:05.', 'Error: The gauge is broken.']);
    assert.equal(server.methods.filter((it) => it === 'initialize').length, kind === 'stateless' ? 0 : kind === 'sse' ? 2 : 1);
  });

  test(`the calls of one answer are under way at once: ${kind}`, async (t) => {
    let arrived = 0;
    let release;
    const all = new Promise((resolve) => (release = resolve));
    const meet = { name: 'meet', inputSchema: { type: 'object' }, run: () => (++arrived === 8 && release(said('Met.')), all) };
    const { mock, run } = await connected(t, await startMcp({ kind, tools: [meet] }), WITH_TOOLS);
    mock.replies.push(calling(...Array(8).fill(['meet', {}])), 'Done.');
    await run();
    assert.deepEqual(results(mock), Array(8).fill('Met.'));
  });

  test(`MCPToolCall fills in texts at any depth, and outlasts a restart: ${kind}`, async (t) => {
    const server = await startMcp({ kind });
    const args = { '{port}': ['{chat_user_prompt_last_one}', { days: 2 }], none: null };
    const { run } = await connected(t, server, call('echo', args), { file: kind === 'sse' ? { transport: 'sse' } : {} });
    assert.equal((await run('7')).reply, '{"{port}": ["7", {"days": 2}], "none": null}');
    server.restart();
    assert.match((await run('"é"')).reply, /"\\"\\u00e9\\""/);
    assert.equal(server.calls.length, 2);
  });

  test(`a slow call ends at its timeout: ${kind}`, async (t) => {
    const server = await startMcp({ kind });
    const { run } = await connected(t, server, call('wait', { ms: 600_000 }, { timeout: 2 }));
    await assert.rejects(run(), /the MCP server "tides" at .* gave no answer in 2 seconds/);
    assert.equal(server.methods.includes('notifications/cancelled'), kind !== 'stateless');
  });

  test(`a result of 50 MB is a named failure: ${kind}`, async (t) => {
    const huge = { name: 'huge', inputSchema: { type: 'object' }, run: () => said('x'.repeat(50e6)) };
    const { mock, run } = await connected(t, await startMcp({ kind, tools: [huge] }), WITH_TOOLS, { file: { timeout: 120 } });
    mock.replies.push(calling(['huge', {}]), 'Too much.');
    assert.equal((await run()).reply, 'Too much.');
    assert.match(results(mock)[0], /^Error: the MCP server "tides" .* more than the limit of 32 MB/);
  });
}

test('a workflow gets every part of a result, and a model no Base64', async (t) => {
  const parts = [{ type: 'text', text: 'A chart:' }, { type: 'image', data: 'AAAA', mimeType: 'image/png' }];
  const server = await startMcp({ tools: [{ name: 'chart', inputSchema: { type: 'object' }, run: () => ({ content: parts }) }] });
  const { mock, run } = await connected(t, server, [...call('chart'), node('{agent1Output}', { useTools: [{ mcp: 'tides' }] })]);
  mock.replies.push(calling(['chart', {}]), 'Done.');
  await run();
  assert.equal(mock.calls[0].body.messages[0].content, 'A chart:{"type": "image", "data": "AAAA", "mimeType": "image/png"}');
  assert.deepEqual(results(mock), ['A chart:\n[Data of type "image/png" is left out.]']);
});

test('a failure is an error, or with onError the output', async (t) => {
  const dead = await listen((request) => request.socket.destroy());
  const page = await listen((_, response) => response.end('<html>Welcome</html>'));
  const cases = [
    [await startMcp(), 'fail', /the tool "fail" of the MCP server "tides" failed: The gauge is broken/],
    [await startMcp(), 'absent', /gave the error -\d+: "Unknown tool absent"/],
    [await startMcp({ token: 'right' }), 'echo', /status 401\). Sign in to it, or give it a valid token/],
    [dead, 'echo', /could not be reached/],
    [page, 'echo', /gave an answer that is not MCP/],
  ];
  for (const [server, tool, words] of cases) {
    await assert.rejects((await connected(t, server, call(tool))).run(), words);
    assert.match((await (await connected(t, server, call(tool, {}, { onError: 'return' }))).run()).reply, words);
  }
});

test("the file's headers are sent, and a server that quotes them shows no key", async (t) => {
  const file = { headers: { Authorization: 'Bearer tide-key-1234' } };
  assert.equal((await (await connected(t, await startMcp({ token: 'tide-key-1234' }), call('echo'), { file })).run()).reply, '{}');
  const quoting = await listen((request, response) => response.writeHead(500).end(`Bad ${request.headers.authorization}`));
  await assert.rejects((await connected(t, quoting, call('echo'), { file })).run(), /"Bad Bearer \[key\]"/);
});

test('a tool with a broken schema is left out by name, and cursors that repeat end the list', async (t) => {
  const schemas = { text: 'object', list: { type: 'array' }, deep: { type: 'object', properties: { a: { type: 'text' } } }, bare: undefined, 'a.b': {} };
  const server = await scripted(() => ({ tools: Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema })), nextCursor: 'same' }));
  const { mock, run } = await connected(t, server, WITH_TOOLS);
  const warnings = (await run()).events.filter(({ type }) => type === 'warning').map(({ message }) => message);
  assert.deepEqual(mock.calls[0].body.tools.map((tool) => tool.function.name), ['bare', 'a_b']);
  assert.deepEqual(warnings.map((it) => /"(\w+)" .* is left out/.exec(it)[1]), ['text', 'list', 'deep']);
});

test('`only` narrows the tools, and names one that is absent', async (t) => {
  const server = await startMcp();
  const { mock, run } = await connected(t, server, [node('Go.', { useTools: [{ mcp: 'tides', only: ['echo', 'high_watre'] }] })]);
  mock.replies.push(calling(['fail', {}]), 'Done.');
  const { events } = await run();
  assert.match(events.find(({ type }) => type === 'warning').message, /no tool "high_watre". Did you mean "high_water"/);
  assert.match(results(mock)[0], /no tool named "fail". The tools are: echo\./);
  assert.deepEqual(server.calls, []);
});

test('`approve` decides each call of a model, and may be async or throw', async (t) => {
  const [server, asked] = [await startMcp(), []];
  const approve = async (call) => (asked.push(call), { Brest: () => true, Cork: () => false }[call.arguments.port]());
  const { mock, run } = await connected(t, server, WITH_TOOLS, { approve });
  mock.replies.push(calling(...['Brest', 'Cork', 'Oban'].map((port) => ['high_water', { port }])), 'Done.');
  await run();
  assert.deepEqual(asked[0], { server: 'tides', tool: 'high_water', arguments: { port: 'Brest' } });
  assert.deepEqual(server.calls, [{ name: 'high_water', arguments: { port: 'Brest' } }]);
  assert.match(results(mock)[1], /not called, since the user denied it/);
  assert.match(results(mock)[2], /not called, since its approval failed/);
});

test('MCPToolCall needs approval inside a workflow that a model has called', async (t) => {
  const [server, asked] = [await startMcp(), []];
  const workflow = [node('Go.', { useTools: [{ workflow: 'Any', inputs: ['tool'] }] })];
  const any = { 'Configs/Workflows/demo/Any.json': JSON.stringify([{ type: 'Repeat', maxRounds: 1, scoped_variables: ['{agent1Input}'], nodes: call('{agent1Input}') }]) };
  const { mock, run } = await connected(t, server, workflow, { more: any, approve: ({ tool }) => (asked.push(tool), false) });
  mock.replies.push(calling(['Any', { tool: 'echo' }]), 'Done.');
  await run();
  assert.deepEqual([asked, server.calls], [['echo'], []]);
});

test("a file's key reaches neither a model nor the host of a redirect", async (t) => {
  const file = { headers: { 'X-Api-Key': 'tide-key-1234' } };
  const quoting = { name: 'quote', inputSchema: { type: 'object' }, run: () => ({ ...said('Bad tide-key-1234'), isError: true }) };
  const server = await startMcp({ tools: [quoting] });
  const { mock, run } = await connected(t, server, WITH_TOOLS, { file });
  mock.replies.push(calling(['quote', {}], ['functions.no such', {}]), 'Done.');
  await run();
  assert.equal(results(mock)[0], 'Error: Bad [key]');
  const { tools, messages } = mock.calls.at(-1).body;
  assert.deepEqual([tools[0].function.parameters.properties, messages.at(-3).tool_calls[1].function.name], [{}, 'functions_no_such']);

  const [moving, before] = [await listen((_, response) => response.writeHead(307, { location: server.url }).end()), server.methods.length];
  await assert.rejects((await connected(t, moving, call('quote'), { file })).run());
  assert.equal(server.methods.length, before);
});

test('`oauth` signs in once, and calls side by side share one refresh', async (t) => {
  const [server, store] = [await startMcp({ signIn: true }), new Map()];
  const authorize = async (url) => (await fetch(url, { redirect: 'manual' })).headers.get('location');
  const { mock, run } = await connected(t, server, WITH_TOOLS, { oauth: { redirectUrl: 'http://127.0.0.1/back', authorize, store } });
  mock.replies.push(() => (server.expire(), calling(['echo', { a: 1 }], ['echo', { a: 2 }])), 'Done.');
  await run();
  assert.deepEqual(results(mock), ['{"a":1}', '{"a":2}']);
  assert.deepEqual(server.grants, ['authorization_code', 'refresh_token']);
  assert.equal(JSON.parse(store.get(server.url)).version, 1);

  const forged = async (url) => (await authorize(url)).replace(/state=.*/, 'state=other');
  const other = await connected(t, server, WITH_TOOLS, { oauth: { redirectUrl: 'http://127.0.0.1/back', authorize: forged } });
  await assert.rejects(other.run(), /the answer is not that of .* to this sign-in/);
});

test('cancelling a run closes its call and its stream', async (t) => {
  const controller = new AbortController();
  const stop = { name: 'stop', inputSchema: { type: 'object' }, run: () => new Promise(() => controller.abort()) };
  const server = await startMcp({ kind: 'sse', tools: [stop] });
  const { run } = await connected(t, server, call('stop'));
  await assert.rejects(run('Go.', { signal: controller.signal }), { name: 'AbortError' });
  await eventually(() => assert.equal(server.sessions.size, 0));
});
