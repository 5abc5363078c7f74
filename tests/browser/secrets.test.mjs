// A secret is a value: it stays out of whatever leaves the browser, and the page says where it was.
import assert from 'node:assert/strict';
import { inflateRawSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import { ask, button, checkAccessibility, connect, DARK, eventually, messages, PHONE, screenshot, test, textbox } from './support/index.mjs';
import { choose, openPath } from './support/editor.mjs';
import { openPlayground, pasteNode } from './support/playground.mjs';
import { chooseWorkflow, downloadFrom, exportSetup, file, importFiles } from './support/setup.mjs';
import { openPublishing } from './support/site.mjs';
import { backUp, openMenu } from './support/store.mjs';

const PATH = 'Configs/Workflows/tabloom/Weather.json';
const TOKEN = 'wx-1234/abcd+5678';
const TYPED = 'sk-typed-0123456789';
const ANY_SECRET = /wx-1234|sk-typed|tk-in/;
const HARMLESS = { cookie: 'chocolate chip', authorization: 'Only managers may refund.' };

const reply = (prompt) => ({ title: 'Reply', endpointName: 'My model', preset: 'My model', prompt });
const weather = (url) => ({ apiToken: TOKEN, ...HARMLESS, nodes: [{ title: 'Fetch', type: 'WebFetch', url, headers: { Authorization: 'Bearer {apiToken}' } }, reply('{agent1Output} {cookie}')] });
const leftOut = (scope) => scope.getByRole('list', { name: 'Left out' }).getByRole('listitem');
const lists = (scope, lines) => eventually(async () => assert.deepEqual(await leftOut(scope).allTextContents(), lines));
const steps = (page) => page.getByRole('region', { name: 'Steps' });

async function connectWithKey(page, mock, { key = TYPED, tabOnly = false } = {}) {
  await page.getByText('Add a key, or name a model').click();
  await page.getByLabel('API key').fill(key);
  await page.getByLabel('Keep it for this tab only').setChecked(tabOnly);
  await connect(page, mock.url);
}

async function importWeather(page, workflow, ...more) {
  await importFiles(page, [file('Weather.json', workflow), ...more]);
  await button(page, 'Edit Weather').waitFor();
}

test('a token stays out of an export, a backup and a site, and harmless variables stay whole', async ({ page, mock }) => {
  const workflow = weather(`${mock.url}/models`);
  const [expected, line] = [{ ...workflow, apiToken: '' }, `${PATH}: field apiToken`];
  await connect(page, mock.url);
  await importWeather(page, workflow);

  assert.deepEqual(JSON.parse((await exportSetup(page))[PATH]), expected);
  await lists(page, [line]);
  await screenshot(page, 'secrets-export');
  assert.deepEqual(JSON.parse((await exportSetup(page, { keys: true }))[PATH]), workflow);
  await lists(page, []);

  const dialog = await openPublishing(page);
  await dialog.getByRole('combobox', { name: 'Workflow' }).selectOption({ label: 'Weather' });
  await lists(dialog, [line]);
  await checkAccessibility(page);
  await screenshot(page, 'secrets-publish');
  const setup = unzipSync(unzipSync(await downloadFrom(page, 'Download the site'))['tabloom-setup.zip']);
  assert.deepEqual(JSON.parse(strFromU8(setup[PATH])), expected);

  const record = JSON.parse(await backUp(page)).data.tables.setup[PATH];
  assert.deepEqual(JSON.parse(JSON.parse(record).data.text), expected);
  await lists(page, [line]);
});

test('secrets in addresses are in no step, error, backup or exported chat', async ({ page, mock, listen }) => {
  const asked = [];
  const echo = await listen((request, response) => {
    asked.push(request.url);
    response.writeHead(request.url.startsWith('/gone') ? 404 : 200, { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'authorization' });
    response.end(JSON.stringify([request.url, encodeURIComponent(request.headers.authorization)]));
  });
  await connectWithKey(page, mock);
  const workflow = weather(`${echo.url}/${TYPED}?q=Oslo`);
  workflow.nodes[1] = { title: 'Gone', type: 'WebFetch', url: `${echo.url}/gone/{apiToken}` };
  await importWeather(page, workflow, file('Far.json', { endpoint: `${mock.url}?token=tk-in-the-address`, apiTypeConfigFileName: 'Open-AI-API' }));
  await chooseWorkflow(page, 'Weather');
  const asking = ask(page, 'Weather?');
  await page.getByRole('button', { name: /^Allow/ }).click();
  await button(await asking, 'Steps').click();
  assert.ok(asked.includes(`/${TYPED}?q=Oslo`) && asked.includes(`/gone/${TOKEN}`));
  await messages(page).getByRole('alert').getByText('/gone/<**').waitFor();
  await steps(page).getByRole('listitem').filter({ hasText: 'Fetch' }).getByRole('button').first().click();
  await steps(page).getByText('Bearer%20<**').waitFor();
  await screenshot(page, 'secrets-steps');
  assert.doesNotMatch(await page.locator('body').textContent(), ANY_SECRET);

  await button(page, 'New chat').click();
  await page.getByRole('combobox', { name: 'Workflow' }).selectOption({ label: 'Plain' });
  await ask(page, `Pasted\n${TYPED} and ${encodeURIComponent(TOKEN)}`);
  await textbox(page, 'Message').fill('A draft with tk-in-the-address');
  for (const format of ['Markdown', 'JSON']) {
    await openMenu(page, 'Pasted');
    const exported = String(await downloadFrom(page, `Export as ${format}`));
    assert.match(exported, /> and </);
    assert.doesNotMatch(exported, ANY_SECRET);
  }
  await openPlayground(page);
  await pasteNode(page, { type: 'WebFetch', url: echo.url, headers: { 'X-Token': 'tk-in-a-draft' } });
  await page.getByRole('heading', { name: 'WebFetch' }).waitFor();
  await eventually(async () => assert.match(await backUp(page, { keys: true }), /tk-in-a-draft/));
  assert.doesNotMatch(await backUp(page), ANY_SECRET);
  await leftOut(page).getByText(`${PATH}: node 1, field url`).waitFor();
  await leftOut(page).getByText('Far.json: field endpoint').waitFor();
  await leftOut(page).getByText('Copies in 1 chat').waitFor();
  await screenshot(page, 'secrets-backup');
});

test('a key in a title stays out of an export and its name', async ({ page, mock }) => {
  const key = 'gsk_0123456789abcdef';
  await connectWithKey(page, mock, { key });
  await ask(page, `Key ${key}`);
  for (const format of ['Markdown', 'JSON']) {
    await openMenu(page, `Key ${key}`);
    const [download, text] = await Promise.all([page.waitForEvent('download'), downloadFrom(page, `Export as ${format}`)]);
    assert.doesNotMatch(download.suggestedFilename() + text, /0123456789/);
  }
});

test('a draft keeps a token to itself after its workflow has gone', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importWeather(page, weather(`${mock.url}/models`));
  await chooseWorkflow(page, 'Weather');
  await button(await ask(page, 'Weather?'), 'Steps').click();
  await button(page, 'Open in the playground').click();
  await textbox(page, 'Prompt').fill('Kept');
  await openPath(page, PATH);
  await choose(page, 'this file', 'Delete');
  await eventually(async () => assert.match(await backUp(page, { keys: true }), /Kept/));
  const backup = await backUp(page);
  assert.match(backup, /chocolate chip/);
  assert.doesNotMatch(backup, ANY_SECRET);
});

test('a variable is marked and unmarked in its form', { ...DARK, ...PHONE }, async ({ page, site }) => {
  await page.goto(`${site.url}#/workflows`);
  await page.getByLabel('Import files').setInputFiles(file('Weather.json', weather('http://weather.invalid/')));
  await button(page, 'Edit Weather').click();
  await button(page, 'Description and variables').click();
  const box = (name) => page.locator(`[data-field="${name}"]`).getByRole('checkbox', { name: 'Secret' });
  assert.deepEqual([await box('apiToken').isChecked(), await box('cookie').isChecked()], [true, false]);
  await box('apiToken').uncheck();
  await box('cookie').check();
  assert.equal(await page.getByRole('checkbox', { name: 'Secret' }).count(), 3);
  await checkAccessibility(page);
  await screenshot(page, 'secrets-marks');
  await page.goto(`${site.url}#/workflows`);
  const { apiToken, cookie, secretVariables } = JSON.parse(strFromU8(unzipSync(await downloadFrom(page, 'Export'))[PATH]));
  assert.deepEqual([apiToken, cookie, secretVariables], [TOKEN, '', { apiToken: false, cookie: true }]);
  await screenshot(page, 'secrets-export-phone');
});

test('a share link holds no secret', async ({ page, mock }) => {
  await connectWithKey(page, mock);
  await openPlayground(page);
  await pasteNode(page, { pin: 'abc', city: 'Oslo', secretVariables: { pin: true }, nodes: [reply(`Use ${TYPED} in {city}`)] });
  await button(page, 'Share as a link').click();
  await page.getByRole('dialog').getByRole('checkbox').check();
  await page.getByRole('dialog').getByText('secret is hidden').waitFor();
  const held = inflateRawSync(Buffer.from((await textbox(page, 'Link').inputValue()).split('/').at(-1), 'base64url')).toString();
  assert.match(held, /Oslo/);
  assert.doesNotMatch(held, /sk-typed|"abc"/);
});

test('a backup with keys does not claim one that is kept for this tab only', async ({ page, mock }) => {
  await connectWithKey(page, mock, { tabOnly: true });
  assert.doesNotMatch(await backUp(page, { keys: true }), ANY_SECRET);
  await page.getByText(`no typed key. A key that is kept for this tab only is left out: that of ${mock.url}.`).waitFor();
});
