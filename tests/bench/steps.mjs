// Measures the main thread with the steps pane closed and open: during a long reply, and on opening a huge run.
//   scripts/bench steps
import { launch } from '../browser/support/chromium.mjs';
import { ask, button, connect, messages } from '../browser/support/page.mjs';
import { Session } from '../browser/support/session.mjs';
import { chooseWorkflow, file, importFiles } from '../browser/support/setup.mjs';

const browser = await launch();
const session = new Session(browser);
const [site, mock] = await Promise.all([session.serveSite(), session.startMock({ chunkMs: 4 })]);
const page = await (await session.newContext()).newPage();
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });

/** The main thread's time, in milliseconds. */
async function cost(action) {
  const busy = async () => (await devtools.send('Performance.getMetrics')).metrics.find((m) => m.name === 'TaskDuration').value;
  const before = await busy();
  await action();
  return Math.round(((await busy()) - before) * 1000);
}

function longReply() {
  mock.replies.push('A bounded queue keeps memory flat.\n\n'.repeat(200));
  return ask(page, 'Explain bounded queues.');
}

async function openSteps() {
  await button(messages(page).last(), 'Steps').click();
  await page.locator('.step pre').first().waitFor();
}

await page.goto(site.url);
await connect(page, mock.url);
await longReply();
const closed = await cost(longReply);
await openSteps();
const open = await cost(longReply);
await button(page, 'Close').click();

const last = { endpointName: 'My model', preset: 'My model', prompt: '{agent1Output} word '.repeat(150_000) };
await importFiles(page, [file('Huge.json', [...Array(9999).fill({ type: 'StaticResponse', content: 'x' }), last])]);
await chooseWorkflow(page, 'Huge');
mock.replies.push('Done.');
await ask(page, 'Go.');
const huge = await cost(openSteps);

console.table({
  'a long reply, pane closed': { ms: closed, ratio: 1 },
  'a long reply, pane open': { ms: open, ratio: +(open / closed).toFixed(2) },
  'opening 10,000 nodes and a 1 MB prompt': { ms: huge, ratio: +(huge / closed).toFixed(2) },
});
await session.close();
await browser.close();
