// What a restored backup puts in force, and how a wrong file is refused.
import assert from 'node:assert/strict';
import { ask, button, connect, eventually, link, test } from './support/index.mjs';
import { backUp, backupOf, restore } from './support/store.mjs';
import { openTab } from './support/tabs.mjs';

test('a restored default system prompt and theme are in force at once, in every tab', async ({ page, context, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Before');
  const other = await openTab(context, page.url());
  await link(other, 'Settings').click();
  const backup = backupOf([]);
  backup.data.preferences = { theme: 'dark', 'system-prompt': 'Be brief.' };
  await restore(page, backup);
  for (const tab of [page, other]) {
    await tab.getByRole('radio', { name: 'Dark', checked: true }).waitFor({ state: 'attached' });
    assert.equal(await tab.locator('html').getAttribute('data-theme'), 'dark');
  }
  await other.getByText('Light', { exact: true }).click();
  await eventually(async () => assert.equal(await page.locator('html').getAttribute('data-theme'), 'light'));
  for (const tab of [page, other]) {
    await button(tab, 'New chat').click();
    await ask(tab, 'After');
    assert.equal(mock.calls.at(-1).body.messages[0].content, 'Be brief.');
  }
});

test('a wrong file is refused by its first bytes', async ({ page }) => {
  await page.evaluate(() => {
    const read = Blob.prototype.arrayBuffer;
    window.bytesRead = 0;
    Blob.prototype.arrayBuffer = function () {
      window.bytesRead += this.size;
      return read.call(this);
    };
  });
  const filler = 'x'.repeat(2e6);
  await restore(page, [{ endpointName: 'Mine', filler }], 'it seems to be a workflow');
  await restore(page, { version: 1, data: [filler] }, 'is not a whole Tabloom backup');
  assert.ok((await page.evaluate(() => window.bytesRead)) < 200_000);
});

test('a backup holds chats that have not been opened', async ({ page }) => {
  const backup = backupOf([['One', 'A "quoted" reply'], ['Two', 'word '.repeat(20_000), 'More']]);
  await restore(page, backup);
  await page.reload();
  const texts = ({ data }) => data.library.chats.map(({ messages }) => messages.map(({ text }) => text)).sort();
  assert.deepEqual(texts(JSON.parse(await backUp(page))), texts(backup));
});
