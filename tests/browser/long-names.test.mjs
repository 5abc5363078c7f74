// On a phone, a long name wraps between its words, and pushes nothing off the screen.
import assert from 'node:assert/strict';
import { PHONE, button, connect, screenshot, test } from './support/index.mjs';
import { file } from './support/setup.mjs';

/** The words in `main` that start on one line and end on another, and the controls that lie past its edge. */
const misfits = (page) =>
  page.getByRole('main').evaluate((main) => {
    const found = [];
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/\p{Lu}?\p{Ll}+/gu)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        const lines = new Set([...range.getClientRects()].filter(({ width }) => width > 0).map(({ top }) => top));
        if (lines.size > 1) found.push(`${word} in ${texts.currentNode.data}`);
      }
    }
    const isPastEdge = (control) => control.getBoundingClientRect().right > main.getBoundingClientRect().right;
    return [...found, ...[...main.querySelectorAll('a, button, select, input')].filter(isPastEdge).map((control) => control.outerHTML)];
  });

const WORKFLOW = 'Coding_Reasoning_Workflow_With_Conversation_Memories_And_Review';
const ENDPOINT = 'GeneralReasoningEndpointForConversationSummaries';
const WORKFLOWS = {
  [WORKFLOW]: [{ title: 'Categorization', type: 'Standard', prompt: 'Hi', endpointName: ENDPOINT, preset: 'Conversational_Responder_Preset', maxResponseSizeInTokens: 100 }],
  Internationalization: [{ type: 'Standard', prompt: 'Hi', endpointName: 'Summarization' }],
};

test('long names wrap between their words', PHONE, async ({ page, mock, site }) => {
  await connect(page, mock.url);
  await page.goto(`${site.url}#/workflows`);
  await page.getByLabel('Import files').setInputFiles(Object.entries(WORKFLOWS).map(([name, nodes]) => file(`${name}.json`, nodes)));
  await button(page, 'Use my model for all').waitFor();
  for (const fold of await page.locator('main summary:visible').all()) await fold.click();
  await page.getByText(ENDPOINT).last().scrollIntoViewIfNeeded();
  await screenshot(page, 'names-list');
  const found = await misfits(page);

  await button(page, 'Publish').click();
  await page.getByRole('dialog').getByRole('combobox', { name: 'Workflow' }).selectOption({ label: 'Long chat' });
  found.push(...(await misfits(page)));

  await page.keyboard.press('Escape');
  await button(page, `Edit ${WORKFLOW}`).click();
  await page.locator('.step-card').first().waitFor();
  await screenshot(page, 'names-editor');
  found.push(...(await misfits(page)));

  await page.goto(`${site.url}#/settings`);
  await page.getByLabel('Restore from a file').waitFor();
  await screenshot(page, 'names-settings');
  assert.deepEqual([...found, ...(await misfits(page))], []);
});
