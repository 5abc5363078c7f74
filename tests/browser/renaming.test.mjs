// All that names a file follows it to a new name, or the dialog says beforehand what cannot.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, link, messages, screenshot, test, textbox } from './support/index.mjs';
import { HOME, choose, heading, openPath } from './support/editor.mjs';
import { chooseWorkflow, hasNoBadge, importFiles, reportRow, useMyModelForAll, zip } from './support/setup.mjs';

const node = (prompt, endpointName = 'Big') => ({ endpointName, preset: 'Warm', prompt });
const CONFIGS = {
  'Configs/Users/ada.json': { allowSharedWorkflows: true, customWorkflowOverride: true, customWorkflow: 'Main' },
  'Configs/Workflows/ada/Main.json': { model: 'Big', nodes: [node('Main', '{model}')] },
  'Configs/Workflows/ada/Built.json': { start: 'B', nodes: [node('Built', '{start}ig')] },
  'Configs/Workflows/_shared/general/_DefaultWorkflow.json': [{ type: 'CustomWorkflow', workflowName: 'Part', workflowUserFolderOverride: '_shared/general' }],
  'Configs/Workflows/_shared/general/Part.json': [node('Shared')],
};
const picked = (page) => page.getByRole('combobox', { name: 'Workflow' }).locator(':checked').textContent();
const offered = (page) => page.getByRole('combobox', { name: 'Workflow' }).locator('option').allTextContents();

async function setUp(page, mock) {
  await connect(page, mock.url);
  await importFiles(page, zip(CONFIGS));
  await useMyModelForAll(page);
}

async function typeName(page, path, name) {
  await openPath(page, path);
  await heading(page, basename(path, path.includes('/Workflows/') ? '.json' : ''));
  await choose(page, 'this file', 'Rename');
  await textbox(page, 'Name').fill(name);
}

async function confirm(page) {
  await button(page.getByRole('dialog'), 'Rename').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

for (const [what, path, name, before, after, prompt] of [
  ['a shared workflow', 'Configs/Workflows/_shared/general/_DefaultWorkflow.json', 'broad', 'general', 'broad', 'Shared'],
  ['a user', 'Configs/Users/ada.json', 'eve', 'ada', 'eve', 'Main'],
  ['the user of a shared workflow', 'Configs/Users/ada.json', 'eve', 'general', 'general', 'Shared'],
  ['an endpoint that a variable names', 'Configs/Endpoints/Big.json', 'drafts/Large', 'Main', 'Main', 'Main'],
  ['Plain', `${HOME}/Plain.json`, 'drafts/Simple', 'Plain', 'drafts/Simple', 'Again'],
]) {
  test(`old and new chats follow the renaming of ${what}`, async ({ page, mock }) => {
    await setUp(page, mock);
    await chooseWorkflow(page, before);
    await ask(page, 'Before');
    await typeName(page, path, name);
    await confirm(page);
    for (const [chat, state] of [[link(page, 'Before'), 'visible'], [button(page, 'New chat'), 'detached']]) {
      await chat.click();
      await messages(page).first().waitFor({ state });
      assert.equal(await picked(page), after);
      assert.deepEqual((await offered(page)).filter((it) => it === before || it === after), [after]);
      assert.match(await (await ask(page, 'Again')).innerText(), new RegExp(`Echo: ${prompt}`));
    }
    await link(page, 'Workflows').click();
    await hasNoBadge(page, after);
  });
}

test('another tab’s next chat follows too', async ({ page, mock, context, site }) => {
  await connect(page, mock.url);
  await chooseWorkflow(page, 'Router');
  const other = await context.newPage();
  await other.goto(site.url);
  assert.equal(await picked(other), 'Router');
  await typeName(page, `${HOME}/Router.json`, 'Sorter');
  await confirm(page);
  await eventually(async () => assert.equal(await picked(other), 'Sorter'));
});

test('the dialog lists what cannot follow, and the report then says so', { ...PHONE, ...DARK }, async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPath(page, '');
  await page.getByLabel('Import files').setInputFiles(zip(CONFIGS));
  await useMyModelForAll(page);
  await typeName(page, 'Configs/Endpoints/Big.json', 'Large');
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Workflows/ada/Built.json, node 1, field endpointName').waitFor();
  assert.equal(await dialog.getByText('Main.json').count(), 0);
  await checkAccessibility(page);
  await screenshot(page, 'rename-obstacles');
  await confirm(page);
  await link(page, 'All files').click();
  await reportRow(page, 'Built').getByText('Needs a model').waitFor();
});

test('a name that would break the page is refused, with the reason', async ({ page, mock }) => {
  await setUp(page, mock);
  for (const path of ['Configs/Endpoints/tabloom/My+model.json', 'Configs/Users/tabloom.json']) {
    await openPath(page, path);
    await heading(page, path.split('/').at(-1).replace('+', ' '));
    await choose(page, 'this file', 'Rename');
    await page.getByRole('dialog').getByText('cannot be renamed, since').waitFor();
    await page.keyboard.press('Escape');
  }
  for (const path of ['Configs/Users/ada.json', 'Configs/Endpoints/tabloom/llama.cpp.json', 'Configs/Workflows/_shared/general/_DefaultWorkflow.json']) {
    await typeName(page, path, 'drafts/X');
    await button(page.getByRole('dialog'), 'Rename').click();
    await page.getByRole('alert').getByText('cannot hold a /').waitFor();
    await page.keyboard.press('Escape');
  }
});

test('Use my model for all has Undo', async ({ page, mock }) => {
  await setUp(page, mock);
  await button(page, 'Undo').click();
  await button(page, 'Use my model for all').waitFor();
});
