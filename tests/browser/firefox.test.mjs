import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, connect, control, DOWNLOADS, send, shows, stored, test } from './support/firefox.mjs';
import { CONTAINED, escapeAttempts } from './support/sandbox.mjs';
import { listen } from './support/servers.mjs';
import { workerInControl } from './support/site.mjs';
import { python, results } from './support/tools.mjs';
import { eventually } from './support/waiting.mjs';

const typedMessage = (page) => page.$eval('textarea[aria-label=Message]', (box) => box.value);

test('a first chat works in Firefox, and is there after a reload', async ({ mock, startSite, openTab }) => {
  const page = await openTab((await startSite()).url);
  await connect(page, mock.url);
  const held = mock.hold({ chunks: ['Bonjour, ', '**le monde**.'] });
  held.release(1);
  await send(page, 'Say hello in French.');
  await shows(page, 'Bonjour,');
  held.release();
  await shows(page, 'Bonjour, le monde.');
  assert.equal((await held.arrived).body.messages.at(-1).content, 'Say hello in French.');

  await stored(page, 'le monde');
  await page.reload();
  await shows(page, 'Bonjour, le monde.');
});

test('a backup that Firefox saves restores there, with its steps', async ({ mock, startSite, openTab }) => {
  const page = await openTab((await startSite()).url);
  await connect(page, mock.url);
  await ask(page, 'Keep me');
  await control(page, 'link', 'Settings').click();
  await control(page, 'button', 'Download a backup').click();
  const backup = await eventually(() => {
    const path = join(DOWNLOADS, readdirSync(DOWNLOADS).find((name) => name.endsWith('.json')));
    assert.ok(JSON.parse(readFileSync(path, 'utf8')).version);
    return path;
  });

  const other = await openTab(`${(await startSite()).url}/#/settings`);
  await (await other.waitForSelector('::-p-xpath(//label[contains(., "Restore from a file")]/input)')).uploadFile(backup);
  await shows(other, 'Restored from', 'main');
  await control(other, 'link', 'Keep me').click();
  await shows(other, 'Echo: Keep me');
  await control(other, 'button', 'Steps').click();
  await shows(other, 'Echo: Keep me', '[aria-label=Steps]:not(button)');
});

test("two tabs of Firefox show each other's messages, and keep their own typed text", async ({ mock, startSite, openTab }) => {
  const first = await openTab((await startSite()).url);
  await connect(first, mock.url);
  await ask(first, 'From the first');
  await control(first, 'textbox', 'Message').fill('Not sent yet');

  const second = await openTab(await first.evaluate(() => location.href));
  await shows(second, 'Echo: From the first');
  await eventually(async () => assert.equal(await typedMessage(second), 'Not sent yet'));
  await ask(second, 'From the second');

  await first.bringToFront();
  await shows(first, 'Echo: From the second');
  await first.reload();
  await shows(first, 'Echo: From the second');
  await eventually(async () => assert.equal(await typedMessage(first), 'Not sent yet'));
});

test('Firefox stores the page though a download fails, reloads it while its host is down, and still chats', async ({ mock, startSite, openTab }) => {
  const host = await startSite();
  host.flaky.add('/index.html');
  const page = await openTab(host.url);
  await connect(page, mock.url);
  await ask(page, 'Online');
  await workerInControl(page);
  assert.equal(host.flaky.size, 0);

  host.down = true;
  await page.reload();
  await shows(page, 'Echo: Online');
  await ask(page, 'Offline');
  await control(page, 'link', 'Settings').click();
  await control(page, 'button', 'Download a backup').wait();
});

test('Python runs in Firefox, offline too, and reaches no storage and no network', async ({ t, mock, startSite, openTab, expectFault }) => {
  const seen = [];
  const target = await listen((request, response) => (seen.push(request.url), response.end()));
  t.after(target.close);
  expectFault(new RegExp(`${new URL(target.url).host}|blob:null`));
  const host = await startSite();
  const page = await openTab(host.url);
  await connect(page, mock.url);
  await workerInControl(page);
  await control(page, 'button', 'Tools').click();
  await control(page, 'checkbox', 'Python').click();
  await page.keyboard.press('Escape');
  page.setDefaultTimeout(180_000);
  const run = async (code, reply) => {
    mock.replies.push(python(code), reply);
    await send(page, 'Go');
    await stored(page, reply);
    return results(mock).at(-1);
  };
  assert.deepEqual(JSON.parse(await run(escapeAttempts(target.url), 'First done.')), CONTAINED);

  host.down = true;
  await page.reload();
  assert.equal(await run('2 ** 70', 'Second done.'), '1180591620717411303424');
  assert.deepEqual(seen, []);
});
