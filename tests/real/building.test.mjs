import assert from 'node:assert/strict';
import { buildSupportDesk } from '../browser/support/building.mjs';
import { region, step, tryIt } from '../browser/support/editor.mjs';
import { connect, test } from '../browser/support/index.mjs';
import { modelCalls } from './page.mjs';
import { LLAMA, OLLAMA, SLOW } from './support.mjs';

/** A small model sometimes does not stop by itself. */
const capped = (body) => (body.options ? { ...body, options: { ...body.options, num_predict: 60 } } : { ...body, n_predict: 60 });

for (const { name, url } of [LLAMA, OLLAMA]) {
  test(`a workflow that is built in the picture sorts, branches and revises on ${name}`, SLOW, async ({ t, page, allowOrigin }) => {
    allowOrigin(url);
    await connect(page, url);
    await page.route(/\/chat(\/completions)?$/, (route) => route.continue({ postData: capped(route.request().postDataJSON()) }));
    await buildSupportDesk(page);
    const calls = modelCalls(page);
    await tryIt(page, 'I was charged twice. Can I have a refund?');
    await region(page, 'Try it').getByText('Reply', { exact: true }).waitFor(SLOW);
    assert.deepEqual(await page.getByRole('alert').allTextContents(), []);

    await step(page, 'Sort the message').click();
    await page.getByText('What it sent and gave').click();
    const sorted = await region(page, 'Step').getByRole('status').first().innerText();
    t.diagnostic(sorted);
    assert.match(sorted, /^“(billing|technical|none of these)”/, 'the server holds the model to the labels');
    const rounds = parseInt(await step(page, 'Revise until good').locator('.step-light p').innerText());
    assert.equal(calls.length, 2 + 2 * rounds);
  });
}
