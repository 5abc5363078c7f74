import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { chooseWorkflow, downloadFrom, exportSetup, file, hasNoBadge, importFiles, reportRow, useMyModelForAll, zip } from './support/setup.mjs';

const node = (prompt, more) => ({ endpointName: 'Big', preset: 'Warm', prompt, ...more });
const onWindows = (json) => `\uFEFF${JSON.stringify(json, null, 2).replaceAll('\n', '\r\n')}`;
const imported = (page, count) => page.getByText(`Imported ${count} file`).waitFor();

const CONFIGS = {
  'Configs/Users/_current-user.json': onWindows({ currentUser: 'ada' }),
  'Configs/Users/ada.json': onWindows({ customWorkflowOverride: true, customWorkflow: 'Café crème' }),
  'Configs/Users/bo.json': onWindows({ allowSharedWorkflows: true }),
  'Configs/Endpoints/Big.json': onWindows({ endpoint: 'http://llm.test', apiTypeConfigFileName: 'KoboldCpp', apiKey: 'sk-file' }),
  'Configs/Workflows/ada/Café crème.json': onWindows([node('Déjà vu', { maxResponseSizeInTokens: 32000 })]),
  'Configs/Workflows/ada/Script.json': onWindows([{ type: 'PythonModule', module_path: 'sum.py' }, { type: 'MCPToolCall', server: 'files', tool: 'read' }]),
  'Configs/MCPServers/files.json': onWindows({ transport: 'stdio', command: 'serve-files' }),
  'Configs/Workflows/_shared/general/_DefaultWorkflow.json': onWindows([node('Shared')]),
};
const renamed = (rename) => Object.fromEntries(Object.entries(CONFIGS).map(([path, text]) => [rename(path), text]));

function writeFolder(t) {
  const root = mkdtempSync(join(tmpdir(), 'tabloom-import-'));
  t.after(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(CONFIGS)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return join(root, 'Configs');
}

test('a loose workflow runs on my model, and is still there after a reload', async ({ page, mock }) => {
  await connect(page, mock.url);
  await link(page, 'Workflows').click();
  await hasNoBadge(page, 'Plain');
  assert.equal(await button(page, 'Use my model for all').count(), 0);
  await importFiles(page, file('Two steps.json', onWindows([node('Plan'), node('Do {agent1Output}')])));
  await useMyModelForAll(page);
  await page.reload();
  await chooseWorkflow(page, 'Two steps');
  assert.match(await (await ask(page, 'Go')).innerText(), /Echo: Do Echo: Plan/);
});

for (const [system, rename] of [
  ['Windows', (path) => `Wilmer\\Public\\${path.replaceAll('/', '\\')}`],
  ['macOS', (path) => `My setup/${path.normalize('NFD')}`],
]) {
  test(`a zip made on ${system} runs`, async ({ page, mock }) => {
    await connect(page, mock.url);
    await importFiles(page, zip({ ...renamed(rename), '__MACOSX/._Configs': '\0' }));
    await imported(page, 8);
    await useMyModelForAll(page);
    await chooseWorkflow(page, 'ada');
    assert.match(await (await ask(page, 'Go')).innerText(), /Echo: Déjà vu/);
    assert.equal(mock.calls[0].headers.authorization, undefined);
  });
}

test('the report says what will run, and maps an endpoint to a server', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, zip(CONFIGS));
  await reportRow(page, 'Café crème').getByText('Needs a model').waitFor();
  await reportRow(page, 'Script').getByText('Has errors').waitFor();
  await reportRow(page, 'http://llm.test').getByText('Asks you first').waitFor();
  for (const words of ['finds no file sum.py', 'with a bridge such as']) await page.getByText(words).waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'import-report');

  await page.getByRole('combobox', { name: 'Server for Big' }).selectOption('llama.cpp');
  await hasNoBadge(page, 'Café crème');
  await page.getByText('leaves no room for history').waitFor();
  await page.getByRole('combobox', { name: 'User' }).selectOption('bo');
  await useMyModelForAll(page);
  await chooseWorkflow(page, 'general');
  assert.match(await (await ask(page, 'Go')).innerText(), /Echo: Shared/);
});

test('a picked folder is exported byte for byte, with its key only on request', async ({ t, page }) => {
  await link(page, 'Workflows').click();
  await page.getByLabel('Import a folder').setInputFiles(writeFolder(t));
  await imported(page, 8);
  const texts = (files) => Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, bytes.toString()]));
  assert.deepEqual(texts(await exportSetup(page, { keys: true })), CONFIGS);
  assert.doesNotMatch(Object.values(await exportSetup(page)).join(), /sk-file/);
});

test('a folder can be dropped', { ...PHONE, ...DARK }, async ({ t, page, context, site }) => {
  await page.goto(`${site.url}#/workflows`);
  const { x, y } = await page.locator('.workflow-card').first().boundingBox();
  const devtools = await context.newCDPSession(page);
  const data = { items: [], files: [writeFolder(t)], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) await devtools.send('Input.dispatchDragEvent', { type, x: x + 9, y: y + 9, data });
  await imported(page, 8);
  assert.equal(await button(page, 'Use my model for all').isDisabled(), true);
  await checkAccessibility(page);
  await screenshot(page, 'import-phone');
});

test('a clash asks before it replaces', async ({ page }) => {
  const stored = async () => (await exportSetup(page))['Configs/Workflows/tabloom/Mine.json'].toString();
  await importFiles(page, file('Mine.json', [node('First')]));
  await imported(page, 1);
  await importFiles(page, file('Mine.json', [node('Second')]));
  await page.getByRole('dialog').getByText('Configs/Workflows/tabloom/Mine.json').waitFor();
  await button(page, 'Keep mine').click();
  assert.match(await stored(), /First/);
  await importFiles(page, file('Mine.json', [node('Second')]));
  await button(page, 'Replace').click();
  assert.match(await stored(), /Second/);
});

test('broken JSON gets its line and column, and the other files are taken', async ({ page }) => {
  await importFiles(page, [file('Bad.json', '[\r\n  {"prompt": }\r\n]'), file('Good.json', [node('')])]);
  assert.match(await page.getByRole('alert').innerText(), /Bad\.json, line 2, column 14/);
  await reportRow(page, 'Good').waitFor();
});

test('workspace files are uploaded, downloaded and removed, and other tabs follow', async ({ page, context, site }) => {
  const other = await context.newPage();
  for (const tab of [page, other]) {
    await tab.goto(`${site.url}#/workflows`);
    await tab.locator('summary', { hasText: 'Workspace' }).click();
  }
  await page.getByLabel('Upload to the workspace').setInputFiles(file('notes.txt', '\uFEFFCafé\r\n'));
  assert.equal((await downloadFrom(other, 'Download notes.txt')).toString(), '\uFEFFCafé\r\n');
  await button(other, 'Remove notes.txt').click();
  await link(page, 'notes.txt').waitFor({ state: 'detached' });
  await button(other, 'Undo').click();
  await link(page, 'notes.txt').waitFor();
});

test('the report lists the files that nodes read, and takes each at its exact path', async ({ page, mock }) => {
  const read = (filepath) => ({ type: 'GetCustomFile', filepath });
  const [persona, notes] = ['personas/Zoë one.txt', 'notes/facts.md'];
  await connect(page, mock.url);
  await importFiles(page, file('Persona.json', { name: 'Zoë one', nodes: [read('personas/{name}.txt'), read(notes), node('{agent1Output} {agent2Output}')] }));
  await useMyModelForAll(page);
  await reportRow(page, persona).getByText('Missing').waitFor();

  await page.getByLabel(`Upload ${persona}`).setInputFiles(file('any name.txt', '\uFEFFShe is kind.'));
  await reportRow(page, persona).getByText('Present').waitFor();
  for (const [before, text] of [['', 'Tea is cold.'], ['Tea is cold.', 'Tea is hot.']]) {
    await button(page, `Write ${notes}`).click();
    assert.equal(await textbox(page, 'Text of the file').inputValue(), before);
    await textbox(page, 'Text of the file').fill(text);
    await checkAccessibility(page);
    await button(page.getByRole('dialog'), 'Save').click();
  }
  await button(page, 'Chat with Persona').click();
  await ask(page, 'Hello');
  assert.equal(mock.calls[0].body.messages.at(-1).content, 'She is kind. Tea is hot.');
});

test('a record that cannot be read is reported, and never overwritten', async ({ page }) => {
  const [path, newer] = ['Configs/Workflows/tabloom/Mine.json', '{"version":99,"data":{}}'];
  const record = (write) =>
    page.evaluate(async ([path, write]) => {
      const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await result(indexedDB.open(`tabloom:${location.pathname}:data`));
      const table = database.transaction('setup', 'readwrite').objectStore('setup');
      if (write) table.put(write, path);
      return result(table.get(path));
    }, [path, write]);
  await button(page, 'Connect').waitFor();
  await record(newer);
  await page.reload();
  await eventually(async () => assert.match(await page.getByRole('alert').innerText(), /Mine\.json cannot be read: a newer Tabloom/));
  await importFiles(page, file('Mine.json', [node('')]));
  await imported(page, 1);
  assert.equal(await record(), newer);
});
