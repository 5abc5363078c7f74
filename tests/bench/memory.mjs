// Measures a turn that searches 1,000 and 10,000 vector memories, and fails if the time grows faster than their number.
//   scripts/bench memory [--runs 31]
// The first search builds the index. Later ones, and the one after a pass has added a memory, must not build it again.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { answer } from '../mock/wire.mjs';
import { Engine, filesOf, replyOf } from '../package/support.mjs';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '31' } } });
const DIMENSIONS = 384;
const MOST_GROWTH = 12;

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
// A few words are in most memories and most words in few, as in real text.
const words = (count) => Array.from({ length: count }, () => `w${Math.floor(5000 ** random())}`).join(' ');
const fact = () => ({ title: words(3), summary: words(25), entities: [words(1), words(1)], key_phrases: [words(2), words(2)] });
const vector = () => Array.from({ length: DIMENSIONS }, () => Math.round(random() * 200 - 100));

const search = (searchMode) => [{ type: 'VectorMemorySearch', input: 'w1;w7;w120;w2 w3', searchMode, embeddingEndpointName: 'Embeddings' }];
const files = filesOf([{ type: 'QualityMemory' }]);
const user = { ...JSON.parse(files['Configs/Users/demo.json']), discussionIdMemoryFileWorkflowSettings: 'Settings' };
const settings = { useVectorForQualityMemory: true, endpointName: 'Chat', embeddingEndpointName: 'Embeddings', lookbackStartTurn: 0, vectorMemoryMaxMessagesBetweenChunks: 1 };
const more = {
  'Users/demo': user,
  'Workflows/demo/Settings': settings,
  'Workflows/_shared/keyword/_DefaultWorkflow': search('keyword'),
  'Workflows/_shared/hybrid/_DefaultWorkflow': search('hybrid'),
};
for (const [path, json] of Object.entries(more)) files[`Configs/${path}.json`] = JSON.stringify(json);

/** An engine that has stored `count` memories through its own passes. */
async function remembering(count) {
  let facts = [];
  const fetch = async (url, init) => {
    const sent = JSON.parse(init.body);
    if (sent.input) return Response.json({ data: sent.input.map((_, index) => ({ index, embedding: vector() })) });
    const { status, headers, frames } = answer(url, sent, { chunks: [JSON.stringify(facts)] });
    return new Response(frames.join(''), { status, headers });
  };
  const engine = new Engine({ files, user: 'demo', fetch });
  const ask = (model) => {
    const messages = ['[DiscussionId]bench[/DiscussionId]Hello.', 'Hi.', words(5)].map((content) => ({ role: 'user', content }));
    return replyOf(engine.fetch('http://tabloom.test/v1/chat/completions', { method: 'POST', body: JSON.stringify({ model, messages }) }));
  };
  const store = async (length) => {
    facts = Array.from({ length }, fact);
    await ask('demo');
  };
  const time = async (mode) => {
    const start = performance.now();
    const found = await ask(mode);
    const end = performance.now();
    assert.equal(found.split('\n\n---\n\n').length, 5, found);
    return end - start;
  };
  for (let stored = 0; stored < count; stored += 500) await store(500);
  return { store, time };
}

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
const engines = [await remembering(1000), await remembering(10_000)];
const onBoth = async (measure) => [await measure(engines[0]), await measure(engines[1])];

const times = { 'first search, with indexing': await onBoth((engine) => engine.time('keyword')) };
for (const mode of ['keyword', 'hybrid']) {
  const runs = [];
  for (let run = 0; run < +values.runs; run++) runs.push(await onBoth((engine) => engine.time(mode)));
  times[mode] = [0, 1].map((side) => median(runs.map((pair) => pair[side])));
}
times['keyword, after one more memory'] = await onBoth((engine) => engine.store(1).then(() => engine.time('keyword')));

const row = ([small, large]) => ({ '1,000, ms': +small.toFixed(2), '10,000, ms': +large.toFixed(2), ratio: +(large / small).toFixed(1) });
console.table(Object.fromEntries(Object.entries(times).map(([name, pair]) => [name, row(pair)])));

for (const mode of ['keyword', 'hybrid']) assert(row(times[mode]).ratio <= MOST_GROWTH, `${mode} search grows faster than the memories`);
for (const name of ['keyword', 'keyword, after one more memory']) {
  assert(times[name][1] < times['first search, with indexing'][1] / 5, `${name}: the index was built again`);
}
