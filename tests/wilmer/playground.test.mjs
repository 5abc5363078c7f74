// WilmerAI's documented "thinker" node, pasted into the playground.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, connect, screenshot, test, textbox } from '../browser/support/index.mjs';
import { openPlayground, output, pasteNode, preview, previewTexts } from '../browser/support/playground.mjs';
import { DATA } from './support.mjs';

const THINKER = readFileSync(join(DATA, 'inputs/thinker-node.json'), 'utf8');

test('it previews and runs with no model', async ({ page }) => {
  await openPlayground(page);
  await pasteNode(page, THINKER);
  await preview(page).getByText('[ai_persona_name]').waitFor();
  await preview(page).getByText(/Thinker-Endpoint.*Thinker-Preset/).waitFor();
  const sent = (await previewTexts(page)).join('\n');
  assert.doesNotMatch(sent, /\{\w+\}/);
  assert.match(sent, /\[Sent .* ago\] I baked my first loaf/);
  await screenshot(page, 'wilmer-thinker');
  await button(page, 'Run').click();
  await output(page).getByText('Stand-in, not a model').waitFor();
  assert.equal(await page.getByRole('alert').count(), 0);
});

test("its unknown variables are inputs, and it runs on the user's model", async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPlayground(page);
  await pasteNode(page, THINKER);
  const values = { ai_persona_name: 'Robin', human_persona_name: 'Sam', agent2Output: 'Bakes.', agent3Output: 'Teaches.' };
  for (const [name, value] of Object.entries(values)) await textbox(page, name).fill(value);
  await preview(page).getByText('Teaches.').waitFor();
  mock.replies.push('Some thoughts');
  await button(page, 'Run').click();
  await output(page).getByText('Some thoughts').waitFor();
  const [{ body }] = mock.calls;
  for (const value of Object.values(values)) assert.ok(body.messages[0].content.includes(value), value);
  assert.equal(body.n_predict, 12000);
});
