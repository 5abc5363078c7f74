// Measures what stored chats cost: start-up and sending with 1,000 chats, one of them 10,000 messages long, against none.
//   scripts/bench storage [--chats 1000] [--messages 10000] [--runs 7]
// The cost is the main thread's time. Each is measured in an empty chat, and in the long one.
import { parseArgs } from 'node:util';
import { launch } from '../browser/support/chromium.mjs';
import { connect } from '../browser/support/page.mjs';
import { serveSite } from '../browser/support/servers.mjs';
import { backupOf, openChat, restore } from '../browser/support/store.mjs';
import { startMock } from '../mock/mock-llm.mjs';

const TARGET = 1.5;
const SETTLE_MS = 500;

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { chats: text('1000'), messages: text('10000'), runs: text('7') } });
const [mock, site, browser] = await Promise.all([startMock(), serveSite(), launch()]);

const exchange = (n) => (n % 2 ? `Answer ${n}. ${'A **bounded** queue keeps memory flat, since the producer waits. '.repeat(6)}` : `Question ${n}: how does a bounded queue work?`);
const chatOf = (title, length) => [title, ...Array.from({ length: length - 1 }, (_, n) => exchange(n + 1))];

/** Returns a profile with a connected server and these chats, and the address of the last of them. */
async function profileWith(chats) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, serviceWorkers: 'block' });
  context.setDefaultTimeout(600_000);
  const page = await context.newPage();
  await page.goto(site.url);
  await connect(page, mock.url);
  if (chats.length > 0) {
    await restore(page, backupOf(chats));
    await openChat(page, chats.at(-1)[0]);
  }
  const url = page.url();
  await page.close();
  return { context, url };
}

/** Opens a tab at `url`, waits for `ready`, and sends two messages. Waits are for CSS selectors, which cost the page little. */
async function measure({ context, url, ready }) {
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busy = async () => (await devtools.send('Performance.getMetrics')).metrics.find((m) => m.name === 'TaskDuration').value * 1000;
  const settled = async (selector) => {
    await page.waitForFunction((selector) => document.querySelector(selector), selector, { polling: 100 });
    await page.waitForTimeout(SETTLE_MS);
    return busy();
  };
  await page.goto(url);
  const startUp = await settled(ready);
  const send = async () => {
    const mark = `reply-${mock.calls.length}`;
    mock.replies.push(`Here is [the answer](mailto:${mark}).`);
    await page.keyboard.insertText('And an unbounded one?');
    const before = await settled('.composer-submit:enabled');
    await page.keyboard.press('Enter');
    return (await settled(`body:not(:has(.composer-submit.stop)) a[href="mailto:${mark}"]`)) - before;
  };
  const costs = { 'start-up': startUp, 'first send': await send(), 'next send': await send() };
  await page.close();
  return costs;
}

const short = Array.from({ length: values.chats - 1 }, (_, n) => chatOf(`Chat ${n}`, 6));
const none = await profileWith([]);
const many = await profileWith([...short, chatOf('The long one', +values.messages)]);
const [NONE, EMPTY, LONG] = ['no chats', `${values.chats} chats, in an empty one`, `${values.chats} chats, in the long one`];
const cases = {
  [NONE]: { ...none, ready: '.greeting' },
  [EMPTY]: { ...many, url: none.url, ready: 'body:has(.greeting) .chat-row' },
  [LONG]: { ...many, ready: '.log article' },
};
const runs = {};
for (let run = 0; run < +values.runs; run++) {
  for (const [name, where] of Object.entries(cases)) (runs[name] ??= []).push(await measure(where));
}
await browser.close();

const median = (name, key) => runs[name].map((run) => run[key]).sort((a, b) => a - b)[runs[name].length >> 1];
const cell = (name, base, key) => `${Math.round(median(name, key))} ms, ${(median(name, key) / median(base, key)).toFixed(2)}x`;
const row = (name, base) => Object.fromEntries(Object.keys(runs[name][0]).map((key) => [key, cell(name, base, key)]));
console.table({
  ...Object.fromEntries(Object.keys(cases).map((name) => [name, row(name, NONE)])),
  'the long one against the empty one': row(LONG, EMPTY),
});
console.log(`The target for each ratio is at most ${TARGET}.`);
process.exit(0);
