// Importing the chats of other apps.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { chatGptExport, importExports, listed } from './support/exports.mjs';
import { ask, button, checkAccessibility, connect, eventually, link, messages, screenshot, test } from './support/index.mjs';
import { file } from './support/setup.mjs';

const sample = (name) => readFileSync(new URL(`../exports/${name}`, import.meta.url));
const PNG = Buffer.from(/base64,([^"]+)/.exec(sample('open-webui.json'))[1], 'base64');
const zipped = (name, files) => file(name, Buffer.from(zipSync(files)));
const CHATGPT = {
  'conversations-000.json': sample('chatgpt.json'),
  'shared_conversations.json': Buffer.from('[{"title": "Tides", "create_time": 1}]'),
  'file-one-gull.png': PNG,
  'file_drawn.dat': PNG,
};

test('a zip arrives with its branches, reasoning and images, a bad chat is named, and a second import adds nothing', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importExports(page, [zipped('export.dat', CHATGPT)], 'Imported 2 chats.');
  assert.match(await page.getByRole('alert').innerText(), /^Entry 2 of conversations-000.json, “No tree”, was left out: it is damaged, .*\(missing field `mapping`\).$/);
  await checkAccessibility(page);
  await screenshot(page, 'exports-report');
  await page.reload();
  await importExports(page, Object.entries(CHATGPT).map(([name, bytes]) => file(name, bytes)), 'Imported 0 chats. Already here: 2 chats.');

  await listed(page).first().click();
  await eventually(async () => assert.equal(await messages(page).locator('img').count(), 2));
  await ask(page, 'Thanks');
  await screenshot(page, 'exports-images');
  await link(page, 'Tides').click();
  await messages(page).getByText('Reasoning').click();
  await messages(page).getByText('Look at the table.').waitFor();
  await button(page, 'Next version').click();
  await ask(page, 'And tomorrow?');
  assert.deepEqual(mock.calls.at(-1).body.messages.map(({ content }) => content), ['When is high water?', 'At one, in Brest.', 'And tomorrow?']);
});

test('the exports of several apps arrive together, and Undo keeps only a chat that was written in', async ({ page, mock }) => {
  await connect(page, mock.url);
  const files = ['claude.json', 'open-webui.json', 'llama-cpp.json', 'silly-tavern.jsonl'].map((name) => file(name, sample(name)));
  files.push(zipped('chats.zip', { 'a/knots.jsonl': sample('llama-cpp.jsonl') }), file('users.json', '[{"email_address": "a@example.test"}]'));
  await importExports(page, files, 'Imported 9 chats. Left out, with no messages: 1 chat.');
  assert.equal(await page.getByRole('alert').count(), 0);
  await screenshot(page, 'exports-groups');
  await link(page, 'Soup').click();
  await ask(page, 'And bread?');
  assert.deepEqual(mock.calls.at(-1).body.messages[0], { role: 'system', content: 'Be brief.' });

  await link(page, 'Settings').click();
  await button(page, 'Undo the import').click();
  await page.getByText('but for 1 chat that you have written in').waitFor();
  await eventually(async () => assert.deepEqual(await listed(page).allInnerTexts(), ['Soup']));
  await importExports(page, files, 'Imported 8 chats. Already here: 1 chat.');
  await page.reload();
  await eventually(async () => assert.equal(await listed(page).count(), 9));
});

test('Undo keeps the chats that were pinned or filed, and the report shows without scrolling', async ({ page }) => {
  await button(page, 'Bring chats from another app').click();
  await page.getByLabel('Restore from a file').setInputFiles(file('a.json', chatGptExport(3, 2).replace(/]$/, ',{"title":"Torn","mapping":"oops"}]')));
  const fault = page.getByRole('alert').getByText(/“Torn”, was left out: it is damaged/);
  await eventually(async () => assert.ok(await fault.evaluate((it) => it.getBoundingClientRect().bottom <= innerHeight)));
  await screenshot(page, 'exports-report');
  const act = async (title, action) => {
    await page.locator('.chat-row', { hasText: title }).getByRole('button', { name: 'Actions' }).click();
    await button(page, action).click();
  };
  await act('Chat 0', 'Pin');
  await act('Chat 1', 'Move to a folder');
  await page.getByLabel("A new folder's name").fill('Kept');
  await button(page, 'Move').click();
  await button(page, 'Undo the import').click();
  await page.getByText('but for 2 chats').waitFor();
  await link(page, 'Chat 2').waitFor({ state: 'detached' });
});

test('a later export adds its new messages, in another tab too, and Undo takes back only those that nobody has answered', async ({ page, mock, context, site }) => {
  await connect(page, mock.url);
  await importExports(page, [file('a.json', chatGptExport(30, 2))], 'Imported 30 chats.');
  const other = await context.newPage();
  await other.goto(site.url);
  await link(other, 'Chat 29').click();
  await eventually(async () => assert.equal(await messages(other).count(), 2));
  await importExports(page, [file('b.json', chatGptExport(31, 4))], 'Imported 1 chat. Added new messages to 30 chats.');
  await eventually(async () => assert.equal(await messages(other).count(), 4));
  await ask(other, 'Mine');
  await link(page, 'Chat 29').click();
  await messages(page).getByText('Echo: Mine').waitFor();
  await link(other, 'Chat 28').click();
  await link(page, 'Settings').click();
  await button(page, 'Undo the import').click();
  await page.getByText('but for 1 chat that you have written in').waitFor();
  await eventually(async () => assert.deepEqual([await messages(other).count(), await listed(other).count()], [2, 30]));
  await link(other, 'Chat 29').click();
  await eventually(async () => assert.equal(await messages(other).count(), 6));
});

test('a file with no chats, or one that is cut off, is named', async ({ page }) => {
  await button(page, 'Bring chats from another app').click();
  await page.locator('input[type=file]:focus').waitFor();
  const whole = zipSync({ 'conversations.json': Buffer.from(chatGptExport(3, 2)) });
  const spoiled = whole.map((byte, at) => (at > 80 && at < 120 ? 0xff : byte));
  const cases = [
    [zipped('notes.zip', { 'notes.json': Buffer.from('{}') }), /notes.zip is a ZIP archive with no exported chats/],
    [file('half.zip', Buffer.from(whole.slice(0, 200))), /half.zip is not a whole zip/],
    [file('spoiled.zip', Buffer.from(spoiled)), /conversations.json cannot be read to its end/],
    [file('manifest-1.json', '{"data_files": []}'), /download the zips that it links to/],
    [file('cut.json', chatGptExport(3, 2).slice(0, -50)), /cut.json is cut off or damaged at its entry 3/],
  ];
  for (const [picked, words] of cases) await importExports(page, [picked], words);
  await eventually(async () => assert.equal(await listed(page).count(), 2));
});
