// Measures the model in the tab against llama-server with the same file and as many threads, in tokens a second.
//   scripts/bench --peer in-tab [--runs 3]
// The tab has one thread on a first visit, and all once the service worker serves the page.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { launch } from '../browser/support/chromium.mjs';
import { listen, serveSite } from '../browser/support/servers.mjs';
import { workerInControl } from '../browser/support/site.mjs';
import { eventually } from '../browser/support/waiting.mjs';
import { loadInTab } from '../browser/support/wllama.mjs';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '3' } } });
const [GGUF, TARGETS] = [process.env.TABLOOM_GGUF, { prompt: 0.22, reply: 0.28 }];
if (!process.env.TABLOOM_LLAMA_URL) {
  console.log('This benchmark needs --peer.');
  process.exit(0);
}

const content = `${'The harbour master writes down the time of each tide. '.repeat(24)}Tell a long story about him.`;
const body = JSON.stringify({ messages: [{ role: 'user', content }], max_tokens: 48, temperature: 0, ignore_eos: true, cache_prompt: false });

/** The best of the runs, since other work on the machine only ever adds time. */
async function speeds(complete) {
  const all = [];
  for (let run = 0; run < Number(values.runs); run++) all.push((await complete()).timings);
  const best = (key) => +Math.max(...all.map((timings) => timings[key])).toFixed(1);
  return { prompt: best('prompt_per_second'), reply: best('predicted_per_second') };
}

async function native() {
  const { url, close } = await listen(() => {});
  close();
  const threads = String(Math.min(availableParallelism(), 4));
  const server = spawn('llama-server', ['--model', GGUF, '--host', '127.0.0.1', '--port', new URL(url).port, '--threads', threads, '--ctx-size', '4096'], { stdio: 'ignore' });
  await eventually(async () => (await fetch(`${url}/health`)).ok || Promise.reject(new Error('llama-server is not ready')));
  return speeds(async () => (await fetch(`${url}/v1/chat/completions`, { method: 'POST', body })).json()).finally(() => server.kill());
}

async function inTab(page) {
  const complete = await loadInTab(page, GGUF, 4096);
  return speeds(() => complete(body));
}

const rows = { 'llama-server': await native() };
const [site, browser] = await Promise.all([serveSite(), launch()]);
const page = await browser.newPage();
await page.goto(site.url);
await workerInControl(page);
rows['a first visit'] = await inTab(page);
await page.reload();
rows['a later visit'] = await inTab(page);
const withRatios = (row) => ({ ...row, ...Object.fromEntries(Object.keys(TARGETS).map((key) => [`${key}, ratio`, +(row[key] / rows['llama-server'][key]).toFixed(2)])) });
console.table(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, withRatios(row)])));
console.log(`The targets are ${TARGETS.prompt} for prompts and ${TARGETS.reply} for replies.`);
await browser.close();
site.close();
