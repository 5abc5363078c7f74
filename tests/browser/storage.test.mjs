// Nothing is lost: full storage, several tabs, closed tabs, unreadable records, no storage, and a crash.
import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, connect, DIST, eventually, link, messages, send, staticFiles, test, textbox } from './support/index.mjs';
import { backUp, backupOf, fillLocalStorage, listed, localRecords, openChat, restore, searchBox } from './support/store.mjs';
import { keysIn, occupy } from './support/tables.mjs';
import { closeTab, openTab, savesHaveEnded, setQuota } from './support/tabs.mjs';

const shows = (page, text) => messages(page).getByText(text, { exact: true }).waitFor();
const alert = (page, text) => page.getByRole('alert').filter({ hasText: text });
const overwrite = (page, key, text) => page.evaluate(([key, text]) => localStorage.setItem(key, text), [key, text]);

function switchOff(context, names) {
  return context.addInitScript((names) => {
    const get = () => {
      throw new DOMException('Access is denied for this document.', 'SecurityError');
    };
    for (const name of names) Object.defineProperty(window, name, { get });
  }, names);
}

test('a 20 KB reply arrives when localStorage is within 1 KB of full', async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Old');
  await button(page, 'New chat').click();
  await ask(page, 'New');
  await fillLocalStorage(page);
  mock.replies.push({ chunks: ['word '.repeat(4000), '\n\nThe end'] });
  await ask(page, 'Go on');
  await page.reload();
  await shows(page, 'The end');
  await listed(page, ['New', 'Old']);
  assert.notDeepEqual(await keysIn(page, 'chats'), []);
  assert.equal(await page.getByRole('alert').count(), 0);

  await searchBox(page).fill('echo: old');
  await listed(page, ['Old']);
  assert.match(await backUp(page), /The end.*Echo: Old/);
  assert.ok((await page.getByRole('meter', { name: 'Recent chats' }).evaluate((meter) => meter.value)) > 0.99);
  // Chromium's quota moves with the use, so the other store has no meter.
  await page.getByText('does not tell how much room is left').waitFor();
  assert.equal(await page.getByRole('meter').count(), 1);
});

test('a reload loses no reply that still waits for IndexedDB', async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  await fillLocalStorage(page);
  await occupy(page, 'chats');
  mock.replies.push({ chunks: ['word '.repeat(400), '\n\nThe end'] });
  await ask(page, 'Go on');
  await page.reload();
  await shows(page, 'The end');
  assert.deepEqual(await page.evaluate(() => Object.keys(sessionStorage).filter((key) => key.includes('rescued'))), []);
});

test('a save that fails is reported, and made once it can be', async ({ page, mock }) => {
  await setQuota(page, 1);
  await connect(page, mock.url);
  await fillLocalStorage(page);
  mock.replies.push({ chunks: ['word '.repeat(400), '\n\nThe end'] });
  await ask(page, 'Keep me');
  const notice = alert(page, 'Your latest changes are not saved');
  await notice.getByText('is full').waitFor();
  await checkAccessibility(page);
  // A save that is still to come would use the new room, and take the button away.
  await savesHaveEnded(page);
  await setQuota(page, 1e9);
  await button(notice, 'Save now').click();
  await notice.waitFor({ state: 'detached' });
  const setupNotice = alert(page, 'Changes to your setup are not saved');
  await button(setupNotice, 'Save now').click();
  await setupNotice.waitFor({ state: 'detached' });
  await page.reload();
  await shows(page, 'The end');
  await ask(page, 'Still connected');
  await shows(page, 'Echo: Still connected');
});

for (const locks of [true, false]) {
  test(`two tabs each start a chat, then write to one, ${locks ? 'with' : 'without'} Web Locks`, { open: false }, async ({ page, context, site, mock }) => {
    if (!locks) await context.addInitScript(() => delete Navigator.prototype.locks);
    await page.goto(site.url);
    await connect(page, mock.url);
    const other = await openTab(context, site.url);
    await ask(page, 'Left');
    await ask(other, 'Right');
    for (const tab of [page, other]) await listed(tab, ['Right', 'Left']);

    await openChat(other, 'Left');
    await shows(other, 'Echo: Left');
    const held = [mock.hold({ chunks: ['Answer ', 'A'] }), mock.hold({ chunks: ['Answer ', 'B'] })];
    await Promise.all([send(page, 'From the left'), send(other, 'From the right')]);
    await Promise.all(held.map((reply) => reply.arrived));
    for (const reply of held) reply.release();
    const showsAll = (tab) => Promise.all(['Echo: Left', 'From the left', 'From the right', 'Answer A', 'Answer B'].map((text) => shows(tab, text)));
    await Promise.all([page, other].map(showsAll));
    await page.reload();
    await showsAll(page);
  });
}

test('what is typed in one tab stays when another sends a message to the chat', async ({ page, context, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  const other = await openTab(context, page.url());
  await shows(other, 'Echo: Hello');
  await textbox(page, 'Message').fill('Not sent yet');
  await eventually(async () => assert.equal(await textbox(other, 'Message').inputValue(), 'Not sent yet'));
  await ask(other, 'Sent');
  await shows(page, 'Echo: Sent');
  assert.equal(await textbox(page, 'Message').inputValue(), 'Not sent yet');
});

test('a tab that never lets go of the write lock does not keep others from saving', async ({ page, mock }) => {
  await connect(page, mock.url);
  await page.evaluate(() => void navigator.locks.request(`tabloom:${location.pathname}:chats`, () => new Promise(() => {})));
  await ask(page, 'Hello');
  await eventually(async () => assert.match(Object.values(await localRecords(page, ':page:')).join(), /Echo: Hello/));
});

test('a reload during a reply is not blamed on the server', async ({ page, mock }) => {
  await connect(page, mock.url);
  const held = mock.hold({ chunks: ['One, ', 'two.'] });
  await send(page, 'Count');
  held.release(1);
  await shows(page, 'One,');
  await page.reload();
  await page.getByText('Its tab was closed.').waitFor();
  assert.equal(await page.getByText('A step failed').count(), 0);
});

test('a reply whose tab is closed is kept as far as it came', async ({ page, context, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  const writer = await openTab(context, page.url());
  await shows(writer, 'Echo: Hello');
  const held = mock.hold({ chunks: ['One, ', 'two,', ' three.'] });
  await send(writer, 'Count');
  held.release(1);
  await shows(page, 'One,');
  assert.equal(await page.getByText('Its tab was closed.').count(), 0);
  held.release(1);
  await shows(writer, 'One, two,');
  await textbox(writer, 'Message').fill('Half a thought');
  await closeTab(writer);

  await page.getByText('Its tab was closed.').waitFor();
  await shows(page, 'One, two,');
  await page.reload();
  await shows(page, 'One, two,');
  assert.equal(await textbox(page, 'Message').inputValue(), 'Half a thought');
  mock.replies.push(' three!');
  await button(page, 'Continue').click();
  await shows(page, 'One, two, three!');
});

test('a damaged record is reported and kept, and harms no other', async ({ page }) => {
  await restore(page, backupOf([['Broken', 'Lost'], ['Sound', 'Still here']]));
  const [key] = Object.keys(await localRecords(page, ':page:')).sort();
  await overwrite(page, key, '{"version":1,"data":[{"id');
  await page.reload();
  await openChat(page, 'Broken');
  await alert(page, 'A part of the chat “Broken” cannot be read').waitFor();
  await checkAccessibility(page);
  await openChat(page, 'Sound');
  await shows(page, 'Still here');
  assert.deepEqual(Object.values(JSON.parse(await backUp(page)).data.library.unreadable), ['{"version":1,"data":[{"id']);

  await button(page, 'Discard it').click();
  await eventually(async () => assert.equal(await page.getByRole('alert').count(), 0));
  assert.deepEqual(await localRecords(page, key), {});
  await button(page, 'Undo').click();
  await button(page, 'Discard it').waitFor();
});

test('a record from a newer version is never overwritten', async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  await eventually(async () => assert.match(Object.values(await localRecords(page, ':page:')).join(), /durationMs/));
  const newer = Object.keys({ ...(await localRecords(page, ':page:')), ...(await localRecords(page, ':chat:')) }).map((key) => [key, '{"version":99}']);
  for (const [key, text] of newer) await overwrite(page, key, text);
  await ask(page, 'Again');
  await page.reload();
  await alert(page, 'a newer Tabloom wrote it').waitFor();
  await ask(page, 'Another');
  for (const [key, text] of newer) assert.equal((await localRecords(page, key))[key], text);
});

test('with storage switched off the page works, and says that it cannot save', { open: false }, async ({ page, context, site, mock }) => {
  await switchOff(context, ['localStorage', 'sessionStorage', 'indexedDB']);
  await page.goto(site.url);
  await alert(page, 'Tabloom cannot save').waitFor();
  await connect(page, mock.url);
  await ask(page, 'Hello');
  await listed(page, ['Hello']);
  assert.match(await backUp(page), /Echo: Hello/);
  assert.equal(await page.getByRole('alert').count(), 1);
  await checkAccessibility(page);
});

for (const name of ['localStorage', 'indexedDB']) {
  test(`chats are saved with only ${name} switched off`, { open: false }, async ({ page, context, site, mock }) => {
    await switchOff(context, [name]);
    await page.goto(site.url);
    await connect(page, mock.url);
    await ask(page, 'Hello');
    await page.reload();
    await shows(page, 'Echo: Hello');
    assert.equal(await alert(page, 'cannot save servers').count(), name === 'indexedDB' ? 1 : 0);
  });
}

test('two sites on one origin share nothing', { open: false }, async ({ page, context, listen, mock }) => {
  const host = await listen(staticFiles({ '/one/': DIST, '/two/': DIST }));
  await page.goto(`${host.url}/one/`);
  await connect(page, mock.url);
  await ask(page, 'For one');
  const other = await openTab(context, `${host.url}/two/`);
  await connect(other, mock.url);
  await ask(other, 'For two');
  await listed(other, ['For two']);
  await page.goto(`${host.url}/one/index.html`);
  await listed(page, ['For one']);
  const names = await page.evaluate(async () => [...Object.keys(localStorage), ...(await indexedDB.databases()).map(({ name }) => name)]);
  for (const name of names) assert.match(name, /^tabloom:\/(one|two)\/:/);
});

test('a panic shows a notice, and a reload brings the chat back', async ({ page, mock, expectFault }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  expectFault(/panicked at|unreachable|RuntimeError/);
  await page.evaluate(() => {
    // Leptos panics if the browser refuses it an element.
    document.createElement = () => {
      delete document.createElement;
      throw new Error('Refused');
    };
  });
  await link(page, 'Settings').click();
  const notice = page.getByRole('dialog', { name: 'Tabloom has crashed' });
  await notice.getByText('panicked at').waitFor();
  await checkAccessibility(page);
  await button(notice, 'Reload').click();
  await notice.waitFor({ state: 'detached' });
  await openChat(page, 'Hello');
  await shows(page, 'Echo: Hello');
});
