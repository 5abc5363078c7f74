// Measures the memory that a backup takes, against the size of its file, and that of refusing a wrong file.
//   scripts/bench backup [--megabytes 300] [--wrong-megabytes 1000]
// Half of the data is images and half is messages. Memory is the rise in what all of Chromium's processes hold, on Linux.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch } from '../browser/support/chromium.mjs';
import { memoryRise } from '../browser/support/memory-use.mjs';
import { button, link } from '../browser/support/page.mjs';
import { serveSite } from '../browser/support/servers.mjs';

const TARGET = 3;

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { megabytes: text('300'), 'wrong-megabytes': text('1000') } });
const [site, browser] = await Promise.all([serveSite(), launch()]);
const context = await browser.newContext({ serviceWorkers: 'block' });
context.setDefaultTimeout(600_000);

async function openSettings() {
  const page = await context.newPage();
  await page.goto(site.url);
  await link(page, 'Settings').click();
  await button(page, 'Download a backup').waitFor();
  return page;
}

/** Stores chats that each have a message and an image of 1 MB. */
const fill = (page, chats) =>
  page.evaluate(
    async ([chats, megabyte]) => {
      const opening = indexedDB.open(`tabloom:${location.pathname}:data`);
      await new Promise((resolve) => (opening.onsuccess = resolve));
      for (let n = 1; n <= chats; n++) {
        const id = n.toString(16).padStart(16, '0');
        const transaction = opening.result.transaction(['chats', 'images'], 'readwrite');
        const put = (table, key, data) => transaction.objectStore(table).put(JSON.stringify({ version: 1, data }), key);
        put('chats', `chat:${id}`, { id, title: `Chat ${n}`, createdAt: n, updatedAt: n, discussionId: id });
        put('chats', `page:${id}:${id}`, [{ id, role: 'user', text: megabyte, sentAt: n, images: [id] }]);
        put('images', `${id}/${id}`, { name: 'noise.png', url: `data:image/png;base64,${megabyte}` });
        await new Promise((resolve) => (transaction.oncomplete = resolve));
      }
    },
    [chats, randomBytes(750_000).toString('base64')],
  );

/** Runs `work`, which returns a file's path. */
async function measure(work) {
  let size;
  const rise = await memoryRise(browser, async () => ({ size } = statSync(await work())));
  return { file: `${Math.round(size / 1e6)} MB`, memory: `${rise} MB`, ratio: +((rise * 1e6) / size).toFixed(2) };
}

const filled = await openSettings();
await fill(filled, values.megabytes / 2);
await filled.close();

const folder = mkdtempSync(join(tmpdir(), 'tabloom-'));
const wrong = join(folder, 'wrong.json');
writeFileSync(wrong, '[{"endpointName": "Mine", "prompt": "');
truncateSync(wrong, values['wrong-megabytes'] * 1e6);

const page = await openSettings();
const refusal = await measure(async () => {
  await page.getByLabel('Restore from a file').setInputFiles(wrong);
  await page.getByRole('alert').waitFor();
  return wrong;
});
const backup = await measure(async () => {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download a backup').click()]);
  return download.path();
});
await browser.close();
rmSync(folder, { recursive: true });

console.table({ 'a backup': backup, 'a wrong file': refusal });
console.log(`The target for a backup's ratio is at most ${TARGET}.`);
process.exit(0);
