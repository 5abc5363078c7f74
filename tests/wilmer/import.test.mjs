// WilmerAI's own files, imported in the page.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ask, connect, screenshot, test } from '../browser/support/index.mjs';
import { chooseWorkflow, exportSetup, hasNoBadge, importFiles, reportRow, useMyModelForAll, zip } from '../browser/support/setup.mjs';
import { DATA, shipped } from './support.mjs';

test('the thinker workflow replies through five nodes', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, join(DATA, 'inputs/thinker-workflow.json'));
  await useMyModelForAll(page);
  await chooseWorkflow(page, 'thinker-workflow');
  mock.replies.push('Tea', 'A profile', 'A profile', 'Some thoughts', 'The answer');
  assert.match(await (await ask(page, 'Hello')).innerText(), /The answer/);
  assert.equal(mock.calls.length, 5);
  assert.match(JSON.stringify(mock.calls[4].body), /Some thoughts/);
});

test('the shipped configuration is exported as it was imported', async ({ page }) => {
  await importFiles(page, zip(shipped('wilmer-configs/')));
  await reportRow(page, 'general').waitFor();
  assert.deepEqual(await exportSetup(page, { keys: true }), shipped());
});

test("chat-ui's general workflow answers through a connected server", async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, zip(shipped()));
  await reportRow(page, 'general').getByText('Needs a model').waitFor();
  await page.setViewportSize({ width: 1280, height: 2000 });
  await screenshot(page, 'wilmer-report');
  await useMyModelForAll(page);
  await hasNoBadge(page, 'general');
  await chooseWorkflow(page, 'general');
  mock.replies.push('The answer');
  assert.match(await (await ask(page, 'Hello')).innerText(), /The answer/);
  assert.match(JSON.stringify(mock.calls[0].body.messages), /Hello/);
});
