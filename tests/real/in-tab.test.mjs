import assert from 'node:assert/strict';
import { ask, button, messages, send, test, textbox } from '../browser/support/index.mjs';
import { WITH_WORKER, workerInControl } from '../browser/support/site.mjs';
import { chatThrough, restrainModel } from './page.mjs';
import { GGUF, SLOW } from './support.mjs';

// The harness fails a test that contacts any origin but its own, so no server can have answered here.
async function openModel(page) {
  await page.getByLabel('Open a GGUF file').setInputFiles(GGUF);
  await button(page, 'Use this file').click();
  await textbox(page, 'Message').waitFor(SLOW);
  await restrainModel(page);
}

test('a two-node workflow streams a reply from the model in the tab, with no server', SLOW, async ({ t, page }) => {
  await openModel(page);
  const { reply, calls } = await chatThrough(page, 'Think then answer', 'What is the capital of France?');
  t.diagnostic(reply);
  assert.match(reply, /Paris|France/);
  assert.deepEqual(calls, []);
});

test('Stop frees the model for the next message', SLOW, async ({ t, page }) => {
  await openModel(page);
  await send(page, 'Write a very long story about a lighthouse.');
  await messages(page).nth(1).locator('.markdown p').first().waitFor(SLOW);
  await button(page, 'Stop').click();
  await button(page, 'New chat').click();
  await messages(page).first().waitFor({ state: 'detached' });
  const reply = await (await ask(page, 'What is the capital of France?', SLOW)).locator('.markdown').textContent();
  t.diagnostic(reply);
  assert.match(reply, /Paris/);
});

test('a later visit has threads, shows how much of the prompt is read, and takes a larger context', { ...SLOW, ...WITH_WORKER }, async ({ page }) => {
  await workerInControl(page);
  await page.reload();
  assert.equal(await page.evaluate(() => crossOriginIsolated), true);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    window.loads = 0;
    Worker.prototype.postMessage = function (message, ...rest) {
      window.loads += message?.verb === 'module.init';
      return post.call(this, message, ...rest);
    };
  });
  await openModel(page);
  await page.getByRole('button', { name: /^Model: / }).click();
  await page.getByRole('spinbutton', { name: 'Context size' }).fill('6000');
  await page.keyboard.press('Escape');
  await send(page, `${'The tide comes in twice a day. '.repeat(30)}What is the capital of France?`);
  await messages(page).getByText(/reading the prompt, [1-9]\d%/).waitFor(SLOW);
  await messages(page).nth(1).locator('.markdown p').first().waitFor(SLOW);
  assert.equal(await page.evaluate(() => window.loads), 2);
});
