// The site's wllama, with the kernels of www/wllama/, against the published one on a real model.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { ROOT, test } from '../browser/support/index.mjs';
import { loadInTab } from '../browser/support/wllama.mjs';
import { GGUF, SLOW } from './support.mjs';

/** Each layer quantizes its input, which magnifies rounding: sums in another order give gaps of about 0.3. A misread bit gives more than 1. */
const TOLERANCE = 0.6;

// In so narrow a model, Q4_K_M mixes all four quantized formats that have a kernel.
const folder = mkdtempSync(join(tmpdir(), 'tabloom-'));
const model = join(folder, 'mixed.gguf');
execFileSync('llama-quantize', ['--allow-requantize', GGUF, model, 'Q4_K_M'], { stdio: 'ignore' });
after(() => rmSync(folder, { recursive: true }));

/** The log probabilities of the likeliest first tokens of an answer. */
async function firstTokens(page) {
  const complete = await loadInTab(page, model, 512);
  const reply = await complete(JSON.stringify({ messages: [{ role: 'user', content: 'Describe a harbour.' }], max_tokens: 1, logprobs: true, top_logprobs: 20 }));
  return new Map(reply.choices[0].logprobs.content[0].top_logprobs.map((it) => [it.token, it.logprob]));
}

const BUILDS = [
  { name: 'default', path: 'wllama/wllama.wasm', published: 'wllama/esm/wasm/wllama.wasm' },
  { name: 'compatible', path: 'wllama/compat/wllama.wasm', published: 'wllama-compat/wasm/wllama.wasm', prepare: () => delete WebAssembly.Suspending },
];

for (const { name, path, published, prepare } of BUILDS) {
  test(`the kernels leave a model's predictions as they were, in wllama's ${name} build`, SLOW, async ({ t, page, context }) => {
    if (prepare) await page.addInitScript(prepare);
    await page.reload();
    const ours = await firstTokens(page);

    let isSwapped = false;
    await context.route(`**/lazy/${path}`, (route) => {
      isSwapped = true;
      return route.fulfill({ path: join(ROOT, 'node_modules/@wllama', published), contentType: 'application/wasm' });
    });
    await page.reload();
    const theirs = [...(await firstTokens(page))].slice(0, 10);
    assert.ok(isSwapped);
    const gap = Math.max(...theirs.map(([token, logprob]) => Math.abs(ours.get(token) - logprob)));
    t.diagnostic(`the largest gap is ${gap}`);
    assert.ok(gap < TOLERANCE);
  });
}
