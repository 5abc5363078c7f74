import assert from 'node:assert/strict';
import { ask, button, messages, send, test, textbox } from '../browser/support/index.mjs';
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
