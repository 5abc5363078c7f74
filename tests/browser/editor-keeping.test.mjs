// The editor and the workspace lose nothing: typed text is kept, and Undo takes back only its own change.
import assert from 'node:assert/strict';
import { button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { HOME, choose, field, openPath, region, removeStep, shows, step, view, written } from './support/editor.mjs';
import { downloadFrom, exportSetup, file, importFiles, reportRow, zip } from './support/setup.mjs';

const node = (title, prompt, more) => ({ title, endpointName: 'My model', preset: 'My model', prompt, ...more });
const DEBATE = [node('For', 'Pro'), node('Against', 'Con'), node('Weigh', '{agent1Output} or {agent2Output}')];
const exported = async (page, name) => JSON.parse((await exportSetup(page))[`${HOME}/${name}.json`]);
const holds = (box, text) => eventually(async () => assert.equal(await box.inputValue(), text));
const openSettings = (page) => button(page, 'Description and variables').click();

async function edit(page, workflow) {
  await importFiles(page, file('Mine.json', workflow));
  await button(page, 'Edit Mine').click();
}

async function secondTab(page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  return other;
}

async function append(page, name, text) {
  await field(page, name).press('Control+End');
  await page.keyboard.insertText(text);
}

test('Ctrl+Z in a prompt never brings another node’s text', async ({ page }) => {
  await openPath(page, `${HOME}/Panel+of+views.json`);
  const cards = page.locator('.step-title');
  await cards.nth(1).click();
  const prompt = field(page, 'systemPrompt');
  const own = await written(prompt);
  await cards.first().press('Delete');
  await button(page, 'Undo the last change').click();
  await cards.nth(1).and(page.locator('[aria-current]')).waitFor();
  await prompt.press('Control+z');
  await append(page, 'systemPrompt', '!');
  await shows(prompt, `${own}!`);
  await prompt.press('Control+z');
  await shows(prompt, own);
});

test('Ctrl+Z in an item of a list never brings the removed one', async ({ page }) => {
  await edit(page, [{ type: 'CustomWorkflow', workflowName: 'Plain', scoped_variables: ['first', 'second'] }]);
  await field(page, 'scoped_variables 2').waitFor();
  await button(page, 'Remove Inputs 1').click();
  await button(page, 'Dismiss').click();
  await field(page, 'scoped_variables 1').press('Control+z');
  assert.deepEqual((await exported(page, 'Mine'))[0].scoped_variables, ['second']);
});

test('Undo and redo keep what another tab has typed', async ({ page }) => {
  await edit(page, DEBATE);
  await append(page, 'prompt', ' from A');
  const other = await secondTab(page);
  await shows(field(other, 'prompt'), 'Pro from A');
  await append(other, 'prompt', ' and B');
  await field(other, 'title').fill('In favour');
  await holds(field(page, 'title'), 'In favour');
  await button(page, 'Undo the last change').click();
  await shows(field(other, 'prompt'), 'Pro and B');
  await button(page, 'Redo').click();
  await shows(field(other, 'prompt'), 'Pro from A and B');

  await step(other, 'Weigh').click();
  await removeStep(page, 'In favour');
  await shows(field(other, 'prompt'), '{removedNode1Output} or {agent1Output}');
  await append(other, 'prompt', ' Again: {agent1Output}');
  await field(other, 'title').fill('Judge');
  await region(page, 'Picture').getByText('Judge').waitFor();
  await button(page, 'Undo the last change').click();
  const expected = [node('In favour', 'Pro from A and B'), DEBATE[1], node('Judge', '{agent1Output} or {agent2Output} Again: {agent2Output}')];
  assert.deepEqual(await exported(page, 'Mine'), expected);
});

test('every removal in the editor has Undo, which keeps later changes', async ({ page }) => {
  const call = { title: 'Call', type: 'CustomWorkflow', workflowName: 'Plain', scoped_variables: ['a', 'b'], mine: 1 };
  const workflow = { mood: 'calm', nodes: [call, ...DEBATE] };
  await edit(page, workflow);
  for (const name of ['Remove Inputs 1', 'Reset Workflow', 'Remove mine', 'Remove mood']) {
    if (name === 'Remove mood') await openSettings(page);
    await button(page, name).click();
    await button(page, 'Undo').click();
  }
  await removeStep(page, 'Against');
  await step(page, 'Call').click();
  await field(page, 'title').fill('Later');
  await button(page, 'Undo').click();
  await choose(page, 'this file', 'Delete');
  await button(page, 'Undo').click();
  assert.deepEqual(await exported(page, 'Mine'), { ...workflow, nodes: [{ ...call, title: 'Later' }, ...DEBATE] });

  await button(page, 'Edit Plain').click();
  await field(page, 'title').fill('Changed');
  await choose(page, 'this file', 'Reset to the sample');
  await button(page, 'Undo').click();
  await holds(field(page, 'title'), 'Changed');
});

test('every box keeps its text through Esc and a reload, and Cancel has Undo', async ({ page }) => {
  await edit(page, DEBATE);
  const boxes = [
    [() => openSettings(page), 'Name of a new variable'],
    [() => choose(page, 'this file', 'Rename'), 'Name'],
    [() => choose(page, 'this file', 'Duplicate'), 'Name'],
    [() => view(page, 'Dry run'), 'What the user says'],
    [async () => {}, 'Answer for node 1'],
    [() => link(page, 'All files').click().then(() => button(page, 'New file').click()), 'Name'],
  ];
  for (const [index, [open, name]] of boxes.entries()) {
    await open();
    await textbox(page, name).fill(`typed${index}`);
    await page.keyboard.press('Escape');
  }
  await button(page, 'Edit Mine').click();
  await page.reload();
  for (const [index, [open, name]] of boxes.entries()) {
    await open();
    await holds(textbox(page, name), `typed${index}`);
    await page.keyboard.press('Escape');
  }
  await button(page, 'New file').click();
  await button(page, 'Cancel').click();
  await button(page, 'Undo').click();
  await button(page, 'New file').click();
  await holds(textbox(page, 'Name'), 'typed5');
});

test('a written file keeps its text, and a save over a newer version keeps both', async ({ page }) => {
  await importFiles(page, file('Mine.json', [{ type: 'GetCustomFile', filepath: 'notes.txt' }]));
  await button(page, 'Write notes.txt').click();
  await textbox(page, 'Text of the file').fill('Typed.');
  await page.keyboard.press('Escape');
  await page.reload();
  await reportRow(page, 'notes.txt').getByText('Unsaved text').waitFor();
  await page.getByLabel('Upload notes.txt').setInputFiles(file('any.txt', 'Uploaded.'));
  await reportRow(page, 'notes.txt').getByText('Present').waitFor();
  await button(page, 'Write notes.txt').click();
  await page.getByText('has changed since you began').waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'workspace-clash');
  await button(page.getByRole('dialog'), 'Save').click();
  await page.locator('summary', { hasText: 'Workspace' }).click();
  assert.equal(String(await downloadFrom(page, 'Download notes.txt')), 'Typed.');
  assert.equal(String(await downloadFrom(page, 'Download notes (2).txt')), 'Uploaded.');
});

test('Esc on a clash imports the rest, and the clash can be answered later and undone', async ({ page }) => {
  await importFiles(page, file('Mine.json', [node('Old', '')]));
  await reportRow(page, 'Mine').waitFor();
  await importFiles(page, [file('Mine.json', [node('New', '')]), file('Other.json', DEBATE)]);
  await page.getByRole('dialog', { name: 'Replace 1 file?' }).waitFor();
  await page.keyboard.press('Escape');
  await reportRow(page, 'Other').waitFor();
  await link(page, 'Settings').click();
  assert.equal((await exported(page, 'Mine'))[0].title, 'Old');
  await screenshot(page, 'import-waiting');
  await button(page, 'Decide').click();
  await button(page, 'Replace').click();
  assert.equal((await exported(page, 'Mine'))[0].title, 'New');
  await button(page, 'Undo').click();
  assert.equal((await exported(page, 'Mine'))[0].title, 'Old');
});

test('an edited sample arrives in a fresh profile, with no question', async ({ page, mock, site, newContext }) => {
  await connect(page, mock.url);
  await openPath(page, `${HOME}/Plain.json`);
  await field(page, 'title').fill('Mine');
  const fresh = await (await newContext()).newPage();
  await fresh.goto(site.url);
  await importFiles(fresh, zip(await exportSetup(page)));
  await button(fresh, 'Edit Plain').click();
  await holds(field(fresh, 'title'), 'Mine');
});
