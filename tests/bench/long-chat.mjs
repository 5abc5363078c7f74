// Measures how long input may have to wait in a chat of 1,000 messages with code: the longest task of each action.
//   scripts/bench long-chat
// Tasks are timed on the thread's own clock, so other work on the machine does not count.
import { launch } from '../browser/support/chromium.mjs';
import { heavyChat } from '../browser/support/heavy-chat.mjs';
import { connect } from '../browser/support/page.mjs';
import { serveSite } from '../browser/support/servers.mjs';
import { backupOf, restore } from '../browser/support/store.mjs';
import { startMock } from '../mock/mock-llm.mjs';

const [mock, site, browser] = await Promise.all([startMock({ chunkMs: 1 }), serveSite(), launch()]);
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, serviceWorkers: 'block' });
page.setDefaultTimeout(600_000);
await page.goto(site.url);
await connect(page, mock.url);
await restore(page, backupOf([heavyChat()]));
await page.reload();

// Playwright's locators work on the main thread too, so only keys, the mouse and plain selectors are used from here.
const shows = (selector) => page.waitForFunction((selector) => document.querySelector(selector) !== null, selector, { polling: 200 });
const actions = {
  async open() {
    await shows('.chat-row a');
    await page.evaluate(() => document.querySelector('.chat-row a').click());
    await shows('article pre');
  },
  type: () => page.keyboard.type('Go on, and at length.', { delay: 20 }),
  async send() {
    const held = mock.hold({ chunks: Array.from({ length: 20_000 }, (_, n) => `word${n}${n % 50 ? ' ' : '\n\n'}`) });
    await page.keyboard.press('Enter');
    await held.arrived;
    held.release(19_999);
  },
  'type during the reply': () => page.keyboard.type('Typed meanwhile.', { delay: 20 }),
  async 'scroll during the reply'() {
    await page.mouse.move(700, 300);
    for (let turn = 0; turn < 30; turn++) await page.mouse.wheel(0, -400);
  },
  async stop() {
    await page.keyboard.press('Escape');
    await shows('.message-mark');
  },
};

const rows = {};
for (const [name, act] of Object.entries(actions)) {
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  await act();
  await page.waitForTimeout(300);
  const events = JSON.parse(await browser.stopTracing()).traceEvents;
  const threads = events.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid);
  const tasks = events.filter((event) => event.name === 'RunTask' && threads.includes(event.tid));
  rows[name] = { 'longest task, ms': Math.round(Math.max(...tasks.map(({ tdur = 0 }) => tdur)) / 1000) };
}
await browser.close();
console.table(rows);
process.exit(0);
