// Backups, and the export of one chat.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { bringImage, drawImage, thumbnail } from './support/images.mjs';
import { ask, button, checkAccessibility, connect, eventually, link, messages, ROOT, test, textbox } from './support/index.mjs';
import { downloadFrom, file, importFiles } from './support/setup.mjs';
import { backUp, openChat, openMenu, restore, titles } from './support/store.mjs';

const SAMPLE = readFileSync(`${ROOT}/tests/formats/backup.v1.json`, 'utf8');
const record = (data) => JSON.stringify({ version: 1, data });

async function freshProfile(newContext, site) {
  const page = await (await newContext()).newPage();
  await page.goto(site.url);
  return page;
}

test('a backup moves everything to another browser, and restoring twice adds nothing', async ({ page, mock, site, newContext }) => {
  await page.getByText('Add a key, or name a model').click();
  await page.getByLabel('API key').fill('typed-secret');
  await connect(page, mock.url);
  await bringImage(page, await drawImage(page), 'red.png');
  await thumbnail(page, 'red.png').waitFor();
  mock.replies.push('A red square');
  await ask(page, 'Hello');
  await textbox(page, 'Message').fill('A draft');
  await importFiles(page, file('Hosted.json', { endpoint: mock.url, apiTypeConfigFileName: 'Open-AI-API', apiKey: 'imported-secret', note: 'typed-secret' }));
  await page.getByText('Hosted').first().waitFor();
  assert.doesNotMatch(await backUp(page), /typed-secret|imported-secret/);
  const backup = await backUp(page, { keys: true });
  assert.match(backup, /imported-secret/);

  const other = await freshProfile(newContext, site);
  await restore(other, backup);
  await other.getByRole('status').filter({ hasText: mock.url }).waitFor();
  await checkAccessibility(other);
  await button(other, 'Use them').click();
  await other.getByText('They are restored.').waitFor();
  await restore(other, backup, 'Nothing in backup.json was missing here.');
  assert.deepEqual(JSON.parse(await backUp(other, { keys: true })), JSON.parse(backup));

  await eventually(async () => assert.deepEqual(await titles(other), ['Hello']));
  await openChat(other, 'Hello');
  await messages(other).getByText('A red square').waitFor();
  await thumbnail(other, 'red.png').waitFor();
  assert.equal(await textbox(other, 'Message').inputValue(), 'A draft');
  await ask(other, 'Again');
  assert.equal(mock.calls[1].headers.authorization, 'Bearer typed-secret');
});

test('the stored sample restores, and a file of the setup is replaced only on request', async ({ page }) => {
  const sample = JSON.parse(SAMPLE);
  const tables = async () => JSON.parse(await backUp(page, { keys: true })).data.tables;
  await restore(page, SAMPLE);
  assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
  await button(page, 'Use them').click();
  await page.getByText('http://127.0.0.1:5001', { exact: true }).waitFor();

  const mine = sample.data.tables.setup;
  const theirs = (sample.data.tables.setup = { 'pilot.txt': record({ text: 'Another text' }) });
  await restore(page, sample, 'differ from yours, which were kept: pilot.txt.');
  assert.deepEqual((await tables()).setup, mine);
  await restore(page, sample, 'differ from yours');
  await button(page, 'Replace mine').click();
  await eventually(async () => assert.deepEqual((await tables()).setup, theirs));
  await button(page, 'Undo').last().click();
  await eventually(async () => assert.deepEqual((await tables()).setup, mine));

  await openChat(page, 'Tides');
  await messages(page).getByText('The sea has two bulges.').waitFor();
});

test('a file that is no backup is refused, and nothing changes', async ({ page }) => {
  await restore(page, SAMPLE.slice(0, 2000), 'backup.json is not a whole Tabloom backup');
  await restore(page, { version: 99 }, 'a newer Tabloom wrote it');
  assert.deepEqual(await titles(page), []);
});

test('a chat is exported as Markdown, and as JSON that restores with its versions', async ({ page, mock, site, newContext }) => {
  await connect(page, mock.url);
  await ask(page, 'Left behind');
  await button(page, 'New chat').click();
  mock.replies.push('First try', 'Second **try**');
  await button(await ask(page, 'Hello'), 'Regenerate').click();
  await messages(page).getByText('Second try').waitFor();
  await button(page, 'Stop').waitFor({ state: 'hidden' });
  await link(page, 'Settings').click();
  await page.reload();
  await openMenu(page, 'Hello');
  assert.equal(String(await downloadFrom(page, 'Export as Markdown')), '# Hello\n\n## User\n\nHello\n\n## Assistant\n\nSecond **try**\n');
  await openMenu(page, 'Hello');
  const json = await downloadFrom(page, 'Export as JSON');

  const other = await freshProfile(newContext, site);
  await restore(other, json, 'Restored from backup.json: 1 chat.');
  await openChat(other, 'Hello');
  await button(other, 'Previous version').click();
  await messages(other).getByText('First try').waitFor();
});
