// A problem names its true place, and a click on it leads there.
import assert from 'node:assert/strict';
import { button, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { field, region, view } from './support/editor.mjs';
import { file, importFiles, reportRow, zip } from './support/setup.mjs';

const node = (prompt, more) => ({ endpointName: 'Big', prompt, ...more });
const TEXT = JSON.stringify(
  [node('One'), node('Two', { maxResponseSizeInTokens: -5 }), node('A "b"\né\nSay {nobody}'), { type: 'CustomWorkflow', workflowName: 'Plain', scoped_variables: ['{agent1Output}', '{nothing}'] }],
  null,
  2,
);
const BIG = { endpoint: 'http://llm.test', apiTypeConfigFileName: 'Open-AI-API', maxContextTokenSize: -1 };
const isFocused = (box) => eventually(async () => assert.ok(await box.evaluate((it) => it === document.activeElement)));

async function open(page) {
  await importFiles(page, [file('Mine.json', `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`), file('Big.json', BIG)]);
  await button(page, 'Edit Mine').click();
  return region(page, 'Problems');
}

test('a click on a problem focuses its field, in this file or another', async ({ page }) => {
  const problems = await open(page);
  await problems.getByText('no variable named "nobody"').click();
  await isFocused(field(page, 'prompt').filter({ hasText: 'nobody' }));
  await page.keyboard.insertText('x');
  await problems.getByText('no variable named "xnobody"').waitFor();
  await problems.getByRole('button', { name: 'Ask a model › Longest reply' }).press('Enter');
  await isFocused(field(page, 'maxResponseSizeInTokens'));
  await problems.getByText('-1 is out of range').click();
  await isFocused(field(page, 'maxContextTokenSize'));

  await link(page, 'All files').click();
  await link(page.getByRole('listitem').filter({ hasText: '"xnobody"' }), 'Open').click();
  await isFocused(field(page, 'prompt').filter({ hasText: 'nobody' }));
});

test('beside the JSON a problem has the line of the file, and a click puts the cursor there', async ({ page }) => {
  const problems = await open(page);
  await view(page, 'JSON');
  for (const name of ['nobody', 'nothing']) {
    const lines = TEXT.slice(0, TEXT.indexOf(name)).split('\n');
    await problems.getByText(`Line ${lines.length}, column ${lines.at(-1).length + 1}: there is no variable named "${name}"`).click();
    await isFocused(textbox(page, 'Text of the file'));
    await page.keyboard.insertText('x');
    await problems.getByText(`no variable named "x${name}"`).waitFor();
  }
  await screenshot(page, 'problems-json');
});

test('a double click on Dry run shows the requests', async ({ page }) => {
  await link(page, 'Workflows').click();
  await button(page, 'Edit Think then answer').click();
  await page.getByRole('radio', { name: 'Dry run' }).dblclick();
  await page.getByText('would make 2 requests').waitFor();
});

test('an import says which configuration it took, and which names it had to guess', async ({ page }) => {
  const flow = [node('Hello')];
  const both = zip({ 'Configs/Workflows/tabloom/Taken.json': flow, 'Configs/Workflows/tabloom/####.json': flow, 'old/Configs/Workflows/tabloom/Left.json': flow });
  both.buffer = Buffer.from(both.buffer.toString('latin1').replaceAll('####', '\x92\xa5\xe1\xe2'), 'latin1');
  await importFiles(page, both);
  await reportRow(page, 'Taken').waitFor();
  await page.getByText(/Configs\/ was taken[^]*old\/Configs\//).waitFor();
  await page.getByText('in a Windows code page').waitFor();
  await screenshot(page, 'import-warnings');
});
