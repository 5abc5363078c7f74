// WilmerAI's own configuration, published from the page.
import assert from 'node:assert/strict';
import { unzipSync } from 'fflate';
import { ask, connect, test } from '../browser/support/index.mjs';
import { importFiles, reportRow, zip } from '../browser/support/setup.mjs';
import { folderOf, publish } from '../browser/support/site.mjs';
import { shipped } from './support.mjs';

test("a visitor chats through chat-ui's general workflow, with one connection", async ({ t, page, mock, serveSite }) => {
  await importFiles(page, zip(shipped()));
  await reportRow(page, 'general').waitFor();
  const files = await publish(page, { workflow: 'general' });
  const paths = Object.keys(unzipSync(files['tabloom-setup.zip']));
  assert.deepEqual(paths.filter((path) => path.startsWith('Configs/Users/')), ['Configs/Users/_current-user.json', 'Configs/Users/chat-ui.json']);
  t.diagnostic(`${paths.length} of ${Object.keys(shipped()).length} files`);

  await page.goto((await serveSite(folderOf(t, files))).url);
  await connect(page, mock.url);
  await (await ask(page, 'Hello')).getByText('Echo:').first().waitFor();
  assert.equal(await page.getByRole('alert').count(), 0);
});
