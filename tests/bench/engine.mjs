// Measures the time of one turn against a back end that answers at once, beside a bare relay on the same work.
//   scripts/bench engine [--runs 15]
// The last row gives each call 200 ms instead, and shows whether independent nodes overlap.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { answer } from '../mock/wire.mjs';
import { Engine, filesOf } from '../package/support.mjs';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '15' } } });

const node = (prompt, more) => ({ type: 'Standard', systemPrompt: 'Today is {todays_date_pretty}.', prompt, endpointName: 'Chat', preset: 'Default', ...more });
const chain = (more) => [1, 2, 3, 4, 5].map((n) => node(`{chat_user_prompt_last_twenty}\n${n > 1 ? `{agent${n - 1}Output}` : ''}`, more));
const timed = chain({ addDiscussionIdTimestampsForLLM: true, useRelativeTimestamps: true });
const panel = [...[1, 2, 3, 4].map((n) => node(`View ${n} of {chat_user_prompt_last_one}`)), node('{agent1Output}{agent2Output}{agent3Output}{agent4Output}')];
const history = (length) => [
  { role: 'system', content: '[DiscussionId]bench[/DiscussionId]Be brief.' },
  ...Array.from({ length }, (_, n) => ({ role: (length - n) % 2 ? 'user' : 'assistant', content: `Message ${n}: ${'some plain words about a plan '.repeat(12)}` })),
];

const WORK = {
  '5 nodes, 20 messages': { workflow: chain(), messages: history(20) },
  '5 timestamped nodes, 200 messages': { workflow: timed, messages: history(200) },
  '5 timestamped nodes, 2000 messages': { workflow: timed, messages: history(2000) },
  'relay 4000 chunks': { workflow: [node('{chat_user_prompt_last_one}')], messages: history(1), reply: 'word '.repeat(3200) },
  '4 independent nodes + 1, 200 ms a call': { workflow: panel, messages: history(1), delay: 200 },
};

/** The floor: reads the request, makes as many calls as the workflow has nodes, and passes on the last one's events. */
const bareRelay = (workflow, fetch) => ({
  async idle() {},
  async fetch(request) {
    const { messages } = await request.json();
    const content = messages.slice(-20).map((message) => message.content).join('\n');
    const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content }] });
    const call = async () => (await fetch('http://llm.test/v1/chat/completions', { method: 'POST', body })).text();
    await Promise.all(workflow.slice(1).map(call));
    const events = (await call()).split('\n\n').filter((event) => event.startsWith('data: {'));
    return new Response(`${events.map((event) => `data: ${JSON.stringify(JSON.parse(event.slice(6)))}\n\n`).join('')}data: [DONE]\n\n`);
  },
});

const median = (times) => +times.sort((a, b) => a - b)[times.length >> 1].toFixed(2);
const result = {};
for (const [name, { workflow, messages, reply = 'A short reply.', delay }] of Object.entries(WORK)) {
  const answers = {};
  let calls = [];
  const fetch = async (...args) => {
    const request = new Request(...args);
    const sent = await request.json();
    calls.push(sent.messages.at(-1).content);
    if (delay) await sleep(delay);
    const { status, headers, frames } = (answers[sent.stream] ??= answer(request.url, sent, reply));
    return new Response(frames.join(''), { status, headers });
  };
  const turn = async (engine, run) => {
    const question = `Question ${run}?`;
    const body = JSON.stringify({ model: 'demo', stream: true, messages: [...messages.slice(0, -1), { role: 'user', content: question }] });
    calls = [];
    const start = performance.now();
    const response = await engine.fetch(new Request('http://tabloom.test/v1/chat/completions', { method: 'POST', body }));
    const text = await response.text();
    await engine.idle();
    const time = performance.now() - start;

    const events = text.split('\n').filter((line) => line.startsWith('data: {')).map((line) => JSON.parse(line.slice(6)));
    assert.equal(events.map((event) => event.choices?.[0]?.delta.content ?? '').join(''), reply, `${name}: ${text.slice(0, 200)}`);
    assert.equal(calls.length, workflow.length, `${name}: calls`);
    assert(calls[0].includes(question), `${name}: the first prompt lacks the question`);
    if (engine instanceof Engine && workflow.length > 1) assert(calls.at(-1).includes(reply), `${name}: the last prompt lacks an output`);
    return time;
  };
  const engines = [new Engine({ files: filesOf(workflow), user: 'demo', fetch, now: Date.now }), bareRelay(workflow, fetch)];
  const times = [[], []];
  const [warmUps, runs] = delay ? [0, 3] : [3, +values.runs];
  for (let run = 0; run < warmUps + runs; run++) {
    for (const side of [0, 1]) times[side].push(await turn(engines[side], run));
  }
  const [engine, floor] = times.map((all) => median(all.slice(warmUps)));
  result[name] = { 'engine, ms': engine, 'floor, ms': floor, ratio: +(engine / floor).toFixed(2) };
  engines[0].free();
}
console.table(result);
