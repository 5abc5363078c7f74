// Groups, folders and the selection in the list of chats, and what its search reaches.
import assert from 'node:assert/strict';
import { chatGptExport, importExports, listed } from './support/exports.mjs';
import { ask, button, checkAccessibility, connect, DARK, eventually, link, PHONE, screenshot, test, textbox } from './support/index.mjs';
import { downloadFrom, file } from './support/setup.mjs';
import { searchBox } from './support/store.mjs';

const lines = (page) => page.locator('.chat-group .truncate, .chat-row > a').allInnerTexts();
const hasLines = (page, expected) => eventually(async () => assert.deepEqual(await lines(page), expected));
const tick = (page, name) => page.getByRole('checkbox', { name, exact: true });

async function act(page, title, action) {
  const row = page.locator('.chat-row', { has: link(page, title) });
  await row.hover();
  await button(row, 'Actions').click();
  await button(page, action).click();
}

async function moveTo(page, folder) {
  await textbox(page, "A new folder's name").fill(folder);
  await button(page.getByRole('dialog'), 'Move').click();
}

test('chats are grouped by date and folder, in every tab and after a restore', async ({ page, mock, context, site, newContext }) => {
  await connect(page, mock.url);
  await ask(page, 'Fresh');
  await importExports(page, [file('a.json', chatGptExport(3, 2))], 'Imported 3 chats.');
  const other = await context.newPage();
  await other.goto(site.url);
  await act(page, 'Chat 0', 'Move to a folder');
  await moveTo(page, 'Work');
  await act(page, 'Chat 1', 'Move to a folder');
  await screenshot(page, 'list-move');
  await button(page.getByRole('dialog'), 'Work').click();
  await button(page, 'Work 2').click();
  await act(page, 'Chat 1', 'Pin');
  await hasLines(other, ['Pinned', 'Chat 1', 'Work', 'Chat 0', 'Today', 'Fresh', 'November 2023', 'Chat 2']);
  await checkAccessibility(page);

  await button(page, 'Actions for the folder Work').click();
  await button(page, 'Rename the folder').click();
  await moveTo(page, 'Job');
  await act(page, 'Chat 1', 'Unpin');
  await button(other, 'Job 2').waitFor();
  await page.reload();
  await hasLines(page, ['Job', 'Today', 'Fresh', 'November 2023', 'Chat 2']);
  await searchBox(page).fill('job');
  await hasLines(page, ['Chat 1', 'Chat 0']);
  await searchBox(page).clear();
  const backup = await downloadFrom(page, 'Download a backup');

  await button(page, 'Actions for the folder Job').click();
  await button(page, 'Remove the folder, and keep its chats').click();
  await hasLines(page, ['Today', 'Fresh', 'November 2023', 'Chat 2', 'Chat 1', 'Chat 0']);
  await button(page, 'Undo').click();
  await hasLines(other, ['Job', 'Today', 'Fresh', 'November 2023', 'Chat 2']);

  const fresh = await (await newContext()).newPage();
  await fresh.goto(site.url);
  await importExports(fresh, [file('backup.json', backup)], 'Restored from');
  await button(fresh, 'Job 2').waitFor();
});

test('several chats are moved, exported and deleted at once, also those that are not drawn yet', async ({ page }) => {
  await importExports(page, [file('a.json', chatGptExport(150, 2))], 'Imported 150 chats.');
  await act(page, 'Chat 149', 'Select');
  await tick(page, 'Chat 147').click({ modifiers: ['Shift'] });
  await page.getByText('3 selected').waitFor();
  await tick(page, 'Chat 148').uncheck();
  await checkAccessibility(page);
  await screenshot(page, 'list-selection');
  await button(page, 'Move them').click();
  await moveTo(page, 'Two');
  await button(page, 'Actions for the folder Two').click();
  await button(page, 'Select its chats').click();
  const { data } = JSON.parse(await downloadFrom(page, 'Export them'));
  assert.deepEqual(data.library.chats.map(({ header, messages }) => [header.title, messages.length]), [['Chat 149', 2], ['Chat 147', 2]]);
  assert.equal(Object.keys(data.tables.misc).length, 2);

  await tick(page, 'All chats').check();
  await tick(page, 'Chat 148').uncheck();
  await button(page, 'Delete them').click();
  await page.getByText('Deleted 149 chats').waitFor();
  await button(page.locator('.toast').last(), 'Undo').click();
  await button(page, 'Two 2').waitFor();

  await act(page, 'Chat 148', 'Select');
  await page.keyboard.press('Escape');
  await tick(page, 'All chats').waitFor({ state: 'detached' });
  await act(page, 'Chat 148', 'Select');
  await tick(page, 'All in November 2023').check();
  await page.clock.install();
  await button(page, 'Delete them').click();
  await page.clock.fastForward(16_000);
  const stored = () =>
    page.evaluate(async () => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open((await indexedDB.databases())[0].name));
      return done(database.transaction('chats').objectStore('chats').count());
    });
  await eventually(async () => assert.equal(await stored(), 4));
  await button(page, 'Two 2').click();
  await eventually(async () => assert.deepEqual(await listed(page).allInnerTexts(), ['Chat 149', 'Chat 147']));
});

test('Ctrl+K reaches screens and workflows', { ...PHONE, ...DARK }, async ({ page, mock }) => {
  await connect(page, mock.url);
  const reach = async (words, name) => {
    await page.keyboard.press('Control+k');
    await page.locator('.chat-search input:focus').fill(words);
    await button(page, name).waitFor();
    await screenshot(page, 'list-commands-phone');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Enter');
  };
  await reach('sett', 'Settings Screen');
  await page.waitForURL(/#\/settings$/);
  await reach('then THINK', 'Think then answer Workflow');
  await eventually(async () => assert.equal(await page.getByRole('combobox', { name: 'Workflow' }).inputValue(), 'Think then answer'));
});
