#!/usr/bin/env node
// An LLM server on loopback for browser tests and benchmarks. It speaks every format in wire.mjs, allows any origin,
// and lists its model as llama-server does.
//   node mock-llm.mjs [--port 0] [--first-token-ms 0] [--chunk-ms 0] [--strict PROVIDER]     prints its address
//   POST /mock/replies [reply, ...]   queues replies; with none queued it answers "Echo: <last message>"
//   GET  /mock/calls                  the LLM requests so far, with their start and end times
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { HeldReply } from './held-reply.mjs';
import { PROVIDERS, refusal, signed } from './strict/providers.mjs';
import { answer, formatOf } from './wire.mjs';

function echo(body) {
  const last = (body.messages ?? body.input)?.findLast?.((m) => m.content)?.content ?? body.prompt ?? '';
  return `Echo: ${typeof last === 'string' ? last : JSON.stringify(last)}`;
}

/**
 * `replies` is the queue: replies, or functions from a request's body to a reply. `hold(reply)` queues one that waits
 * for its `release`. `fallback` answers while the queue is empty. `calls` lists the requests so far.
 * With `strict`, the name of one of `PROVIDERS`, it lists that provider's models and refuses what it refuses.
 */
export async function startMock({ port = 0, firstTokenMs = 0, chunkMs = 0, strict, fallback = echo } = {}) {
  const provider = PROVIDERS[strict];
  if (strict && !provider) throw new Error(`Use one of these providers: ${Object.keys(PROVIDERS).join(', ')}.`);
  const models = provider?.models.map((id) => ({ id })) ?? [{ id: 'mock-model', owned_by: 'llamacpp', meta: { n_ctx: 32768 } }];
  const replies = [];
  const calls = [];
  const server = createServer(async (request, response) => {
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', request.headers['access-control-request-headers'] ?? '*');
    response.setHeader('access-control-expose-headers', '*');
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const [path] = request.url.split('?');
    if (path.endsWith('/models')) return json({ data: models });
    if (request.url === '/mock/calls') return json(calls);
    if (request.method !== 'POST' || !(formatOf(path) || path === '/mock/replies')) return json({ error: 'Not found' }, 404);

    let body;
    try {
      body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    } catch (error) {
      return json({ error: { message: error.message } }, 400);
    }
    if (request.url === '/mock/replies') return json(replies.push(...body));

    const call = { url: request.url, headers: request.headers, body, started: Date.now() };
    if (provider) call.refusal = refusal(provider, path, body);
    calls.push(call);
    response.on('close', () => Object.assign(call, { ended: Date.now(), aborted: !response.writableEnded }));
    const queued = call.refusal ?? replies.shift() ?? fallback;
    const next = typeof queued === 'function' ? queued(body) : queued;
    const held = next instanceof HeldReply ? next : undefined;
    const reply = held?.reply ?? next;
    if (reply.networkError) return response.destroy();
    const { status, headers, frames } = answer(`http://localhost${request.url}`, body, provider ? signed(provider, reply) : reply);
    await sleep(firstTokenMs);
    response.writeHead(status, headers);
    for await (const frame of held?.pace(call, response, frames) ?? frames) {
      if (response.destroyed) return;
      response.write(frame);
      if (chunkMs) await sleep(chunkMs);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  const hold = (reply) => {
    const held = new HeldReply(reply);
    replies.push(held);
    return held;
  };
  return { url: `http://127.0.0.1:${server.address().port}`, models, replies, calls, hold, close };
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  const number = { type: 'string', default: '0' };
  const { values } = parseArgs({ options: { port: number, 'first-token-ms': number, 'chunk-ms': number, strict: { type: 'string' } } });
  const mock = await startMock({ port: +values.port, firstTokenMs: +values['first-token-ms'], chunkMs: +values['chunk-ms'], strict: values.strict });
  console.log(mock.url);
}
