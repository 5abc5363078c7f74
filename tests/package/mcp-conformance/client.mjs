// The client that the conformance suite starts: a workflow whose model calls each of the server's tools once.
import { Engine, filesOf, node } from '../support.mjs';

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const MODEL = 'http://model.test';
const CLIENT_DOCUMENT = process.env.MCP_CONFORMANCE_SCENARIO === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : undefined;

function callsOf(tools) {
  const example = ([name, { type }]) => [name, { number: 2, integer: 2, boolean: true, object: tools[0].parameters }[type] ?? 'text'];
  const required = ({ properties = {}, required = [] }) => Object.entries(properties).filter(([name]) => required.includes(name));
  return context.toolCalls ?? tools.map(({ name, parameters }) => ({ name, arguments: Object.fromEntries(required(parameters).map(example)) }));
}

function model({ messages, tools = [] }) {
  const calls = messages.at(-1).role === 'tool' ? [] : callsOf(tools.map((tool) => tool.function));
  const tool_calls = calls.map((call, at) => ({ id: `call_${at}`, function: { name: call.name, arguments: JSON.stringify(call.arguments) } }));
  return Response.json({ choices: [{ message: { content: messages.map((it) => it.content).join('\n'), tool_calls } }] });
}

const server = { url: process.argv.at(-1), timeout: 10, clientId: context.client_id ?? CLIENT_DOCUMENT, clientSecret: context.client_secret };
const engine = new Engine({
  files: { ...filesOf([node('Go.', { useTools: [{ mcp: 'suite' }] })], { endpoint: MODEL, disableStreaming: true }), 'Configs/MCPServers/suite.json': JSON.stringify(server) },
  user: 'demo',
  fetch: async (url, init) => {
    if (url.startsWith(MODEL)) return model(JSON.parse(init.body));
    if (new URL(url).hostname !== 'localhost') throw new Error(`${url} is not on loopback.`);
    return fetch(url, init);
  },
  oauth: { redirectUrl: 'http://localhost:3000/callback', authorize: async (url) => (await fetch(url, { redirect: 'manual' })).headers.get('location') },
});
const failed = (error) => ((process.exitCode = 1), { reply: error.message });
console.log((await engine.run({ messages: [{ role: 'user', content: 'Go.' }] }).catch(failed)).reply);
