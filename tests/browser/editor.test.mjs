import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DARK, PHONE, ROOT, ask, button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { addStep, choose, field, heading, openPath, region, removeStep, shows, step, view } from './support/editor.mjs';
import { exportSetup, file, importFiles } from './support/setup.mjs';

const node = (title, prompt, more) => ({ title, endpointName: 'My model', preset: 'My model', prompt, ...more });
const onWindows = (json) => `\uFEFF${JSON.stringify(json, null, 4).replaceAll('\n', '\r\n')}`;
const DEBATE = [node('For', 'Pro', { _mine: 1 }), node('Against', 'Con'), node('Weigh', '{agent1Output} or {agent2Output}')];
const DEBATE_PATH = 'Configs/Workflows/tabloom/Debate.json';

async function name(page, text, verb = 'Create') {
  await textbox(page, 'Name').fill(text);
  await button(page.getByRole('dialog'), verb).click();
}

async function editDebate(page, mock, content = DEBATE) {
  await connect(page, mock.url);
  await importFiles(page, file('Debate.json', content));
  await button(page, 'Edit Debate').click();
}

test('a first workflow is built in forms, and answers', async ({ page, mock }) => {
  await connect(page, mock.url);
  await link(page, 'Workflows').click();
  await button(page, 'New file').click();
  await name(page, 'Plain');
  await page.getByRole('alert').getByText('exists').waitFor();
  await name(page, 'Second thoughts');
  await field(page, 'title').fill('Draft');
  await addStep(page, 'Ask a model');
  await step(page, 'Ask a model').waitFor();
  await field(page, 'title').fill('Criticise');
  await field(page, 'prompt').fill('');
  await field(page, 'prompt').pressSequentially('Check {agent1');
  await page.getByRole('option', { name: /Output of Draft.*agent1Output/ }).click();
  await step(page, 'Criticise').filter({ hasText: /uses Draft.*Reply/ }).waitFor();
  await region(page, 'Problems').getByText('None found.').waitFor();
  await button(page, 'Chat with this workflow').click();
  assert.match(await (await ask(page, 'Go')).innerText(), /Echo: Check Echo: Go/);
});

test('moving and removing nodes renumbers outputs, and can be undone', async ({ page, mock }) => {
  await editDebate(page, mock, onWindows(DEBATE));
  await step(page, 'Against').click();
  await button(page, 'Move the step up').click();
  await step(page, 'Weigh').click();
  await shows(field(page, 'prompt'), '{agent2Output} or {agent1Output}');
  await removeStep(page, 'Against');
  await step(page, 'Weigh').click();
  await shows(field(page, 'prompt'), '{agent1Output} or {removedNode1Output}');
  await region(page, 'Problems').getByText('removedNode1Output has no value here: what it named was removed').waitFor();
  await button(page, 'Undo the last change').click();
  await page.keyboard.press('Control+z');
  await button(page, 'Redo').click();
  const expected = [DEBATE[1], DEBATE[0], node('Weigh', '{agent2Output} or {agent1Output}')];
  assert.equal((await exportSetup(page))[DEBATE_PATH].toString(), onWindows(expected));
});

test('problems show as they are typed, and broken JSON gets its line and column', async ({ page, mock }) => {
  await editDebate(page, mock);
  await field(page, 'endpointName').selectOption('Type a name or a variable…');
  await textbox(page, 'Model endpointName').fill('My modl');
  await page.locator('[data-field=endpointName]').getByText('Did you mean "My model"?').waitFor();
  await button(page, 'Pick Model').click();
  await button(page, 'My model').click();
  await region(page, 'Problems').getByText('None found.').waitFor();

  await view(page, 'JSON');
  await textbox(page, 'Text of the file').fill('[\n  {"title": "é" "b"}\n]');
  await region(page, 'Problems').getByText('Line 2, column 17').waitFor();
  await view(page, 'Picture');
  await page.getByRole('alert').getByText('line 2, column 17').waitFor();
  await button(page, 'Correct the JSON').click();
  await textbox(page, 'Text of the file').fill('[{"type": "CustomWorkflow", "workflowName": "Child"}]');
  await shows(page.locator('.cm-lintRange-error'), 'workflowName');
  await button(page, 'Add that workflow').click();
  await button(page, 'Create it').click();
  await field(page, 'systemPrompt').waitFor();
});

test('a dry run shows every request, with no model', async ({ page }) => {
  await link(page, 'Workflows').click();
  await button(page, 'Edit Think then answer').click();
  await view(page, 'Dry run');
  await page.getByText('would make 2 requests').waitFor();
  const steps = page.getByRole('list', { name: 'Requests' }).getByRole('listitem');
  await textbox(page, 'What the user says').fill('Are bats birds?');
  await steps.first().getByText('User: Are bats birds?').first().waitFor();
  await steps.last().getByText('[output of node 1 "Think"]').first().waitFor();
  await textbox(page, 'Answer for node 1').pressSequentially('Mammals.');
  await steps.last().getByText('Mammals.').first().waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'editor-dry-run');
});

test('the user, a preset and a workspace file are edited too', async ({ page, mock }) => {
  await editDebate(page, mock, [{ type: 'GetCustomFile', filepath: 'who.txt' }, node('Say', '{agent1Output} {mood}', { preset: 'Warm' })]);
  await button(page, 'Add that preset').click();
  await button(page, 'Create it').click();
  await textbox(page, 'Name of a new field').fill('temperature');
  await textbox(page, 'Its value').fill('0.5');
  await button(page, 'Add the field').click();
  await textbox(page, 'temperature').fill('0.75');

  await openPath(page, 'Configs/Users/tabloom.json');
  await textbox(page, 'Name of a new variable').fill('mood');
  await button(page, 'Add the variable').click();
  await textbox(page, 'mood').fill('smiles');
  await checkAccessibility(page);
  await screenshot(page, 'editor-user');

  await openPath(page, 'who.txt');
  await button(page, 'Create it').click();
  await textbox(page, 'Text of the file').fill('Ada');

  await openPath(page, DEBATE_PATH);
  await button(page, 'Chat with this workflow').click();
  assert.match(await (await ask(page, 'Go')).innerText(), /Echo: Ada smiles/);
  assert.equal(mock.calls.at(-1).body.temperature, 0.75);
});

test('a sample is changed, reset, duplicated, renamed, deleted and restored', async ({ page }) => {
  await link(page, 'Workflows').click();
  await button(page, 'Edit Think then answer').click();
  await field(page, 'title').fill('Ponder');
  await choose(page, 'this file', 'Duplicate');
  await name(page, 'Mine');
  await heading(page, 'Mine');
  await choose(page, 'this file', 'Rename');
  await name(page, 'Café', 'Rename');
  await heading(page, 'Café');
  await step(page, 'Ponder').waitFor();

  await link(page, 'All files').click();
  assert.equal(await button(page, 'Edit Mine').count(), 0);
  await button(page, 'Edit Think then answer').click();
  await choose(page, 'this file', 'Reset to the sample');
  await region(page, 'Picture').getByText('Think', { exact: true }).waitFor();
  await choose(page, 'this file', 'Delete');
  await button(page, 'Restore removed samples').click();
  await button(page, 'Edit Think then answer').waitFor();
  await page.reload();
  await button(page, 'Edit Café').waitFor();
});

test('a chat follows its workflow to a new name', async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPath(page, 'Configs/Workflows/tabloom/Think then answer.json');
  await button(page, 'Chat with this workflow').click();
  await ask(page, 'Before');
  await openPath(page, 'Configs/Workflows/tabloom/Think then answer.json');
  await choose(page, 'this file', 'Rename');
  await name(page, 'Ponder', 'Rename');
  await heading(page, 'Ponder');

  await link(page, 'Before').click();
  assert.equal(await page.getByRole('combobox', { name: 'Workflow' }).locator(':checked').textContent(), 'Ponder');
  await ask(page, 'After');
  assert.equal(mock.calls.length, 4);
});

test('every type of node has its form', async ({ page }) => {
  await openPath(page, 'Configs/Workflows/tabloom/Plain.json');
  const card = region(page, 'Step');
  const reference = readFileSync(join(ROOT, 'docs/nodes.md'), 'utf8').split('\n### ').slice(1);
  for (const entry of reference) {
    const type = entry.split('\n')[0];
    await button(card, 'Change the kind').click();
    await button(page, 'Show all kinds').click();
    await page.locator('.kind code').getByText(type, { exact: true }).first().click();
    await card.locator('.panel-head code').getByText(type, { exact: true }).waitFor();
    await card.getByRole('button', { name: 'More fields' }).click();
    // The picture holds these.
    const keys = [...entry.matchAll(/^\| `(\w+)`/gm)].map(([, key]) => key).filter((key) => !['nodes', 'branches', 'otherwise'].includes(key));
    await eventually(async () => {
      const labels = await card.locator('.form-label code').allTextContents();
      assert.deepEqual(keys.filter((key) => !labels.includes(key)), []);
    });
  }
});

test('a node opens in the playground', async ({ page, mock }) => {
  await editDebate(page, mock);
  await step(page, 'Against').click();
  await choose(page, 'this step', 'Open in the playground');
  await shows(textbox(page, 'Prompt'), 'Con');
});

for (const [look, options] of Object.entries({ light: {}, dark: DARK, phone: PHONE })) {
  test(`the editor is accessible: ${look}`, options, async ({ page }) => {
    await openPath(page, 'Configs/Workflows/tabloom/Panel+of+views.json');
    await page.locator('.step-card').first().click();
    await field(page, 'prompt').fill('Hello, {chat_user_promt_last_one}');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Escape');
    await region(page, 'Problems').getByText('Did you mean "chat_user_prompt_last_one"?').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `editor-${look}`);
    await view(page, 'JSON');
    await textbox(page, 'Text of the file').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `editor-json-${look}`);
  });
}
