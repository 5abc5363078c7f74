// What a person does with the list of chats and with backups, and a look at what is stored.
import assert from 'node:assert/strict';
import { button, link } from './page.mjs';
import { downloadFrom, file } from './setup.mjs';
import { eventually } from './waiting.mjs';

export const chatList = (page) => page.getByRole('navigation', { name: 'Chats' });
export const titles = (page) => chatList(page).getByRole('link').allTextContents();
export const listed = (page, expected) => eventually(async () => assert.deepEqual(await titles(page), expected));
export const searchBox = (page) => page.getByRole('searchbox', { name: 'Search', exact: true });
export const chatRow = (page, title) => chatList(page).locator('.chat-row').filter({ has: link(page, title) });
export const openChat = (page, title) => link(chatList(page), title).click();

export async function openMenu(page, title) {
  await chatRow(page, title).hover();
  await button(chatRow(page, title), 'Actions').click();
}

export async function chooseAction(page, title, action) {
  await openMenu(page, title);
  await button(chatRow(page, title), action).click();
}

/** Returns the text of a backup. */
export async function backUp(page, { keys = false } = {}) {
  await link(page, 'Settings').click();
  await page.getByRole('checkbox', { name: 'Include keys' }).setChecked(keys);
  return String(await downloadFrom(page, 'Download a backup'));
}

/** Restores `content`, and waits for the page to say `outcome`. */
export async function restore(page, content, outcome = 'Restored from backup.json') {
  await link(page, 'Settings').click();
  await page.getByLabel('Restore from a file').setInputFiles(file('backup.json', content));
  await page.getByText(outcome).waitFor();
}

/** A backup of chats that are each a list of texts, the oldest chat first. The first text is the title. */
export function backupOf(chats) {
  let time = Date.UTC(2025, 0, 1);
  const nextId = () => (BigInt(++time) << 22n).toString(16).padStart(16, '0');
  const chat = (texts) => {
    const [id, ...ids] = [nextId(), ...texts.map(nextId)];
    const messages = texts.map((text, n) => ({ id: ids[n], parent: ids[n - 1], role: n % 2 ? 'assistant' : 'user', text, sentAt: time }));
    return { header: { id, title: texts[0], createdAt: time, updatedAt: time, discussionId: id }, messages };
  };
  return { version: 1, data: { library: { chats: chats.map(chat) } } };
}

/** The records in localStorage whose key holds `part`. */
export async function localRecords(page, part) {
  const entries = await page.evaluate(() => Object.entries(localStorage));
  return Object.fromEntries(entries.filter(([key]) => key.includes(part)));
}

/** Leaves less than 1 KB of localStorage free, as another site on the origin might. */
export const fillLocalStorage = (page) =>
  page.evaluate(() => {
    for (let size = 1 << 22, n = 0; size >= 256; ) {
      try {
        localStorage.setItem(`filler-${n++}`, 'x'.repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
