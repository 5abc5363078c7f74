// Measures the import of ChatGPT's zip: its time against that for a tenth of the chats, and the memory that it takes.
//   scripts/bench import [--chats 5000] [--messages 20]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { zipSync } from 'fflate';
import { launch } from '../browser/support/chromium.mjs';
import { chatGptChat, importExports, listed } from '../browser/support/exports.mjs';
import { memoryRise } from '../browser/support/memory-use.mjs';
import { button } from '../browser/support/page.mjs';
import { serveSite } from '../browser/support/servers.mjs';

const { values } = parseArgs({ options: { chats: { type: 'string', default: '5000' }, messages: { type: 'string', default: '20' } } });
const SLOW = { timeout: 600_000 };
const [site, folder] = [await serveSite(), mkdtempSync(join(tmpdir(), 'tabloom-'))];

async function seconds(work) {
  const start = performance.now();
  await work();
  return +((performance.now() - start) / 1000).toFixed(1);
}

async function measure(count) {
  const json = Buffer.from(`[${Array.from({ length: count }, (_, number) => chatGptChat(number, Number(values.messages), ' word'.repeat(200)))}]`);
  const zip = join(folder, `${count}.zip`);
  writeFileSync(zip, zipSync({ 'conversations.json': json }, { level: 1 }));
  const browser = await launch();
  const page = await (await browser.newContext({ serviceWorkers: 'block' })).newPage();
  await page.goto(`${site.url}#/settings`);
  await page.getByLabel('Restore from a file').waitFor();
  const row = { 'JSON, MB': Math.round(json.length / 1e6) };
  row['memory, MB'] = await memoryRise(browser, async () => (row['import, s'] = await seconds(() => importExports(page, [zip], `Imported ${count} chats.`, SLOW))));
  row['Undo, s'] = await seconds(() => button(page, 'Undo the import').click().then(() => listed(page).first().waitFor({ state: 'detached', ...SLOW })));
  await importExports(page, [zip], `Imported ${count} chats.`, SLOW);
  row['a reload, s'] = await seconds(() => page.reload().then(() => listed(page).first().waitFor(SLOW)));
  await browser.close();
  return row;
}

const [large, small] = [await measure(Number(values.chats)), await measure(Number(values.chats) / 10)];
console.table({ [values.chats]: large, [values.chats / 10]: small });
console.log(`Ten times the chats take ${(large['import, s'] / small['import, s']).toFixed(1)} times as long. The target for memory is 500 MB.`);
site.close();
rmSync(folder, { recursive: true });
