// The list of chats in the sidebar.
import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, connect, eventually, link, messages, send, test, textbox } from './support/index.mjs';
import { backupOf, chatList, chatRow, chooseAction, listed, localRecords, openChat, openMenu, restore, searchBox, titles } from './support/store.mjs';
import { keysIn } from './support/tables.mjs';

test('chats are titled, renamed and pinned, and stay so', async ({ page, mock }) => {
  await connect(page, mock.url);
  for (const text of ['<b>First</b>\nline two', 'Second', 'Third']) {
    await button(page, 'New chat').click();
    await ask(page, text);
  }
  await listed(page, ['Third', 'Second', '<b>First</b>']);
  await openMenu(page, 'Second');
  await checkAccessibility(page);
  await button(page, 'Pin').click();
  await listed(page, ['Second', 'Third', '<b>First</b>']);

  await chooseAction(page, 'Third', 'Rename');
  await textbox(page, 'Title').fill('Not this');
  await textbox(page, 'Title').dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await page.keyboard.press('Escape');
  await chooseAction(page, 'Third', 'Rename');
  await page.keyboard.type('Renamed\n');
  await listed(page, ['Second', 'Renamed', '<b>First</b>']);
  await chatRow(page, 'Renamed').locator('a:focus').waitFor();

  await openChat(page, '<b>First</b>');
  await messages(page).first().getByText('line two').waitFor();
  await ask(page, 'Again');
  await page.reload();
  await listed(page, ['Second', '<b>First</b>', 'Renamed']);
  assert.equal(await chatList(page).locator('[aria-current=page]').textContent(), '<b>First</b>');
  await chatRow(page, 'Second').getByRole('img', { name: 'Pinned' }).waitFor();
});

test('search finds a message on another branch, and shows that branch', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push('A Heron stands still', 'Nothing about birds');
  await button(await ask(page, 'Birds'), 'Regenerate').click();
  await messages(page).getByText('Nothing about birds').waitFor();
  await button(page, 'New chat').click();
  await ask(page, 'Fish');
  await page.reload();
  await listed(page, ['Fish', 'Birds']);

  await page.keyboard.press('Control+k');
  await page.keyboard.type('walrus');
  await chatList(page).getByText('No chat has these words.').waitFor();
  await page.keyboard.press('Escape');
  await listed(page, ['Fish', 'Birds']);
  await page.keyboard.type('heron still');
  await listed(page, ['Birds']);
  assert.equal(await chatList(page).locator('mark').textContent(), 'Heron');
  await checkAccessibility(page);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await messages(page).getByText('A Heron stands still').waitFor();
});

test('Ctrl+K opens the drawer in a narrow window', { viewport: { width: 500, height: 700 } }, async ({ page, mock }) => {
  await connect(page, mock.url);
  await page.keyboard.press('Control+k');
  await searchBox(page).and(page.locator(':focus')).waitFor();
});

test('a chat is marked while its reply runs in the background', async ({ page, mock }) => {
  await connect(page, mock.url);
  const held = mock.hold({ chunks: ['Slow ', 'reply'] });
  await send(page, 'Take your time');
  await held.arrived;
  await link(page, 'Settings').click();
  const mark = chatRow(page, 'Take your time').getByRole('img', { name: 'Replying' });
  await mark.waitFor();
  held.release();
  await mark.waitFor({ state: 'detached' });
  await openChat(page, 'Take your time');
  await messages(page).getByText('Slow reply').waitFor();
});

test('a deletion can be undone, and then takes all that belongs to the chat', { open: false }, async ({ page, site }) => {
  await page.clock.install();
  await page.goto(site.url);
  const backup = backupOf([['Origin', 'One'], ['Sequel', 'Two']]);
  const [origin, sequel] = backup.data.library.chats.map((chat) => chat.header);
  sequel.discussionId = origin.id;
  const owned = { [`${origin.id}/part`]: '{}', [`${sequel.id}/part`]: '{}' };
  backup.data.tables = { traces: owned, images: owned, memories: { [`${origin.id}/part`]: '{}' } };
  await restore(page, backup);
  const stored = () => Promise.all(['traces', 'images', 'memories'].map(async (table) => (await keysIn(page, table)).length));
  const purge = async (title, { id }) => {
    await chooseAction(page, title, 'Delete');
    await button(page, 'Undo').waitFor();
    await page.clock.fastForward(20_000);
    await eventually(async () => assert.deepEqual(await localRecords(page, `:${id}`), {}));
  };

  await openChat(page, 'Origin');
  await chooseAction(page, 'Origin', 'Delete');
  await listed(page, ['Sequel']);
  await button(page, 'Undo').click();
  await messages(page).getByText('One', { exact: true }).waitFor();
  await page.clock.fastForward(20_000);
  await page.reload();
  await listed(page, ['Sequel', 'Origin']);
  assert.deepEqual(await stored(), [2, 2, 1]);

  await purge('Origin', origin);
  assert.deepEqual(await stored(), [1, 1, 1]);
  await purge('Sequel', sequel);
  assert.deepEqual(await stored(), [0, 0, 0]);
});

test('a long list is drawn as it is scrolled, and searched whole', async ({ page }) => {
  await restore(page, backupOf(Array.from({ length: 250 }, (_, n) => [`Chat ${n}`, `Answer-${n}.`])));
  await page.reload();
  await link(page, 'Chat 249').waitFor();
  assert.ok((await titles(page)).length < 250);
  await searchBox(page).fill('answer-0.');
  await listed(page, ['Chat 0']);
  await searchBox(page).clear();
  await eventually(async () => {
    await chatList(page).evaluate((list) => list.scrollTo(0, list.scrollHeight));
    assert.equal((await titles(page)).length, 250);
  });
});
