// Measures a chat page: bytes of a first visit, and main-thread time while one long Markdown reply streams in.
//   scripts/bench [--peer] page [--sections 40] [--runs 3]
// A page that only appends plain text runs beside it, as a baseline. With TABLOOM_LLAMA_URL, which --peer sets, so does
// llama.cpp's web page.
import { request as forward } from 'node:http';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { launch } from '../browser/support/chromium.mjs';
import { connect, textbox } from '../browser/support/page.mjs';
import { listen, serveSite } from '../browser/support/servers.mjs';
import { startMock } from '../mock/mock-llm.mjs';

const END = 'That is the whole answer';
const section = (n) => `## Step ${n}

A **bounded** queue keeps memory flat: once it is *full*, the producer waits for \`recv\` to make room.

- it holds ${n} items at most
- it wakes one sender at a time

\`\`\`rust
fn step_${n}(queue: &mut Vec<u32>) -> Option<u32> {
    queue.pop().map(|item| item + ${n})
}
\`\`\`

| size | wait |
| --- | --- |
| ${n} | ${n * 3} ms |

`;

/** `open(page)` loads the page and returns its message box. Chunks of four characters arrive every 4 ms. */
async function measure(browser, mock, open, sections, markdown = true) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, serviceWorkers: 'block' });
  const page = await context.newPage();
  const sizes = [];
  const count = (response) => sizes.push(response.body().then((body) => gzipSync(body).length, () => 0));
  page.on('response', count);
  const box = await open(page);
  await page.waitForLoadState('networkidle');
  page.off('response', count);
  const bytes = (await Promise.all(sizes)).reduce((a, b) => a + b, 0);

  const devtools = await context.newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busy = async () => (await devtools.send('Performance.getMetrics')).metrics.find((m) => m.name === 'TaskDuration').value;
  await page.evaluate(() => {
    window.longest = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((e) => (window.longest = Math.max(window.longest, e.duration)))).observe({ type: 'longtask' });
  });
  mock.replies.splice(0, Infinity, `${Array.from({ length: sections }, (_, n) => section(n + 1)).join('')}${END}.`);
  await box.fill('Explain bounded queues.');
  const before = await busy();
  await box.press('Enter');
  const finished = (end) => document.body.textContent.includes(end) || void (window.early = document.querySelectorAll('table').length);
  await page.waitForFunction(finished, END, { polling: 500, timeout: 600_000 });
  await page.waitForTimeout(300);
  const result = { 'first visit, KB gzip': bytes / 1000, 'main thread, ms': ((await busy()) - before) * 1000, 'longest task over 50 ms': await page.evaluate(() => window.longest) };
  const tables = await page.locator('table').count();
  const early = await page.evaluate(() => window.early);
  await context.close();
  if (markdown && sections >= 20 && !(early >= sections / 2)) throw new Error('the reply was not drawn while it streamed');
  if (markdown && tables < sections) throw new Error(`only ${tables} of the reply's ${sections} tables were drawn`);
  return result;
}

/** llama.cpp's page calls its own origin, so a proxy sends its chat requests to the mock. */
function proxy(llamaUrl, mockUrl) {
  return listen((request, response) => {
    const target = new URL(request.url, request.url.includes('chat/completions') ? mockUrl : llamaUrl);
    const onward = forward(target, { method: request.method, headers: request.headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    request.pipe(onward.on('error', () => response.destroy()));
  });
}

const plainPage = (mockUrl) => `<div id="log" style="height: 700px; overflow: auto; white-space: pre-wrap"></div><textarea id="box"></textarea>
<script>
  box.onkeydown = async () => {
    const response = await fetch('${mockUrl}/v1/chat/completions', { method: 'POST', body: '{"stream": true}' });
    let rest = '', text = '', drawn = 0, waiting = false;
    const draw = () => {
      const blocks = text.split('## ');
      for (; drawn < blocks.length; drawn++) (log.children[drawn] ?? log.appendChild(document.createElement('p'))).textContent = blocks[drawn];
      drawn--;
      log.scrollTop = 1e9;
      waiting = false;
    };
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      const events = (rest + piece).split('\\n\\n');
      rest = events.pop();
      for (const event of events) if (event[6] === '{') text += JSON.parse(event.slice(6)).choices[0].delta.content ?? '';
      waiting ||= requestAnimationFrame(draw);
    }
  };
</script>`;

function medians(runs) {
  const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, Math.round(median(key))]));
}

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { sections: text('40'), runs: text('3') } });
const mock = await startMock({ chunkMs: 4 });
const browser = await launch();
const plain = await listen((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(plainPage(mock.url)));
const site = await serveSite();
const peer = process.env.TABLOOM_LLAMA_URL && (await proxy(process.env.TABLOOM_LLAMA_URL, mock.url));

const pages = {
  plain: (page) => page.goto(plain.url).then(() => page.locator('textarea')),
  async tabloom(page) {
    await page.goto(site.url);
    await connect(page, mock.url);
    return textbox(page, 'Message');
  },
  ...(peer && { 'llama.cpp': (page) => page.goto(peer.url).then(() => page.locator('textarea').first()) }),
};
const runs = {};
for (let run = 0; run < +values.runs; run++) {
  for (const [name, open] of Object.entries(pages)) (runs[name] ??= []).push(await measure(browser, mock, open, +values.sections, name !== 'plain'));
}
await browser.close();
console.table(Object.fromEntries(Object.entries(runs).map(([name, all]) => [name, medians(all)])));
process.exit(0);
