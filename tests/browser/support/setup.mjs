// What a person does on the Workflows screen.
import { readFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { button, link } from './page.mjs';

const bytes = (content) => (content instanceof Uint8Array ? Buffer.from(content) : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content)));
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** A file to pick. `content` is bytes, text, or a value to write as JSON. */
export const file = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: bytes(content) });
/** A zip to pick, from contents by path. */
export const zip = (contents) => file('setup.zip', zipSync(mapValues(contents, bytes)));

/** The card, or the row of the report, that starts with this name. */
export const reportRow = (page, name) => page.getByRole('main').getByRole('listitem').filter({ has: page.getByText(name, { exact: true }) });

/** Waits until a workflow's card shows no problem. */
export const hasNoBadge = (page, name) => reportRow(page, name).filter({ hasNot: page.locator('.badge') }).first().waitFor();

export async function importFiles(page, files) {
  await link(page, 'Workflows').click();
  await page.getByLabel('Import files').setInputFiles(files);
}

export async function useMyModelForAll(page) {
  await button(page, 'Use my model for all').click();
  await button(page, 'Use my model for all').waitFor({ state: 'detached' });
}

/** Opens a new chat on this workflow. */
export async function chooseWorkflow(page, label) {
  await button(page, 'New chat').click();
  await page.getByRole('combobox', { name: 'Workflow' }).selectOption({ label });
}

/** Presses a button, and returns the bytes of the download. */
export async function downloadFrom(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFileSync(await download.path());
}

/** Returns the exported files as Buffers, by path. */
export async function exportSetup(page, { keys = false } = {}) {
  await link(page, 'Workflows').click();
  await page.getByRole('checkbox', { name: 'Include keys' }).setChecked(keys);
  return mapValues(unzipSync(await downloadFrom(page, 'Export')), bytes);
}
