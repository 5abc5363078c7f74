// Measures four calls of one answer against one, what a chat with no tools downloads, and how long Python takes to start.
//   scripts/bench tools [--ms 200] [--runs 7] [--files]
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { launch } from '../browser/support/chromium.mjs';
import { ask, connect } from '../browser/support/page.mjs';
import { DIST } from '../browser/support/servers.mjs';
import { Session } from '../browser/support/session.mjs';
import { calling, python, turnOn } from '../browser/support/tools.mjs';
import { KINDS, startMcp } from '../mock/mcp.mjs';
import { Engine, filesOf, node } from '../package/support.mjs';

const { values } = parseArgs({ options: { ms: { type: 'string', default: '200' }, runs: { type: 'string', default: '7' }, files: { type: 'boolean' } } });
const browser = await launch();
const session = new Session(browser);
const [site, mock] = await Promise.all([session.serveSite(), session.startMock()]);

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** The median time of a whole turn, with one call and with four. */
async function overlap(kind) {
  const server = await startMcp({ kind });
  const files = { ...filesOf([node('Go.', { useTools: [{ mcp: 'tides' }] })], { endpoint: mock.url }), 'Configs/MCPServers/tides.json': JSON.stringify({ url: server.url }) };
  const engine = new Engine({ files, user: 'demo' });
  const times = { 1: [], 4: [] };
  for (let run = 0; run < Number(values.runs); run++) {
    for (const count of [1, 4]) {
      mock.replies.push(calling(...Array(count).fill(['wait', { ms: Number(values.ms) }])), 'Done.');
      times[count].push(await timed(() => engine.run({ messages: [{ role: 'user', content: 'Go.' }] })));
    }
  }
  assert.equal(server.calls.length, 5 * Number(values.runs));
  engine.free();
  server.close();
  const [one, four] = Object.values(times).map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
  return { 'one call, ms': one, 'four calls, ms': four, ratio: +(four / one).toFixed(2), target: 1.2 };
}

const overlaps = {};
for (const kind of KINDS) overlaps[kind] = await overlap(kind);
console.table(overlaps);

const context = await session.newContext();
const [page, paths] = [await context.newPage(), []];
context.on('request', (request) => request.url().startsWith(site.url) && paths.push(request.url().slice(site.url.length) || 'index.html'));

async function downloads(work) {
  const ms = await timed(work);
  await page.waitForLoadState('networkidle');
  const sizes = [...new Set(paths.splice(0))].map((path) => [path, gzipSync(readFileSync(join(DIST, path))).length]);
  if (values.files) console.table(Object.fromEntries(sizes));
  const kilobytes = (pattern) => Math.round(sizes.reduce((sum, [path, size]) => sum + (pattern.test(path) ? size : 0), 0) / 1000);
  return { 'KB gzip': kilobytes(/./), 'of that, for tools': kilobytes(/tools|python|signed-in/), ms };
}

const calculate = () => (mock.replies.push(python('6 * 7'), 'Done.'), ask(page, 'Go', { timeout: 120_000 }));
console.table({
  'up to a first reply, with no tool': await downloads(() => page.goto(site.url).then(() => connect(page, mock.url)).then(() => ask(page, 'Hello'))),
  'turning Python on': await downloads(() => turnOn(page, 'Python')),
  'a reply with its first call': await downloads(calculate),
  'one with a later call': await downloads(calculate),
});
await session.close();
await browser.close();
