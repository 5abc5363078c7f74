import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, DARK, eventually, link, messages, PHONE, screenshot, send, test, textbox } from './support/index.mjs';
import { tinyModel, tinyShards } from './support/tiny-model.mjs';

const CORS = { 'access-control-allow-origin': '*' };
const MEGABYTE = 1_000_000;
const padded = (bytes) => Buffer.concat([tinyModel()], bytes);

const openFile = (page, name, buffer) => page.getByLabel('Open a GGUF file').setInputFiles({ name, buffer, mimeType: 'application/octet-stream' });

async function lookUp(page, url) {
  await textbox(page, 'Model URL').fill(url);
  await button(page, 'Look up').click();
}

async function useFile(page, name, buffer) {
  await openFile(page, name, buffer);
  await button(page, 'Use this file').click();
}

/** The number of stored models. */
const cached = (page) => page.evaluate(async () => (await (await caches.open('tabloom:/some/path/:models')).keys()).length);

/** The first stored model, in which its vocabulary can be read. */
const cachedText = (page) => page.evaluate(async () => (await (await caches.open('tabloom:/some/path/:models')).matchAll())[0].text());

/** A host that sends half of its file at once, and the rest when told to. */
async function slowHost(listen, file) {
  const responses = [];
  const { url } = await listen((_, response) => {
    responses.push(response);
    response.writeHead(200, { ...CORS, 'content-length': file.length, 'cache-control': 'no-store' }).write(file.subarray(0, file.length / 2));
  });
  return { url: `${url}/My%20model.gguf`, responses, finish: () => responses.at(-1).end(file.subarray(file.length / 2)) };
}

test('a model from a URL shows its size, then its progress, and answers, also after a reload', async ({ page, listen, site }) => {
  const loaded = [];
  page.on('request', (request) => request.url().includes('wllama') && loaded.push(request.url()));
  await page.reload();
  await page.getByText(/About 680 MB/).waitFor();
  const host = await slowHost(listen, padded(40 * MEGABYTE));
  await lookUp(page, host.url);
  await page.getByText('40 MB', { exact: true }).waitFor();
  await eventually(() => assert.ok(host.responses[0].closed, 'looking stops after the first bytes'));
  await button(page, 'Download').click();
  await page.getByText('20 MB of 40 MB').waitFor();
  await eventually(async () => assert.equal(await page.getByRole('progressbar').evaluate((bar) => bar.position), 0.5));
  await checkAccessibility(page);
  await screenshot(page, 'in-tab-progress');
  assert.deepEqual(loaded, []);

  host.finish();
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
  await page.reload();
  await messages(page).nth(1).waitFor();
  await (await ask(page, 'Again')).getByText('loom loom').waitFor();
  assert.equal(host.responses.length, 2);
  assert.ok(loaded.length > 0 && loaded.every((url) => url.startsWith(site.url)));
});

const shardName = (at) => `big-0000${at + 1}-of-00003.gguf`;

test('the files of a split model are opened together, in any order, and run after a reload', async ({ page }) => {
  const files = tinyShards(3).map((buffer, at) => ({ name: shardName(at), buffer, mimeType: 'application/octet-stream' }));
  await page.getByLabel('Open a GGUF file').setInputFiles([files[0], { ...files[1], name: 'other.gguf' }]);
  await page.getByRole('alert').getByText('not one model').waitFor();
  await page.getByLabel('Open a GGUF file').setInputFiles(files.reverse());
  await button(page, 'Use this file').click();
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
  await page.reload();
  await messages(page).nth(1).waitFor();
  await (await ask(page, 'Again')).getByText('loom loom').waitFor();
  await button(page, 'Model: big').waitFor();
  assert.equal(await cached(page), 1);
});

test('the URL of one file of a split model brings the others, and a missing one is named', async ({ page, listen, expectFault }) => {
  expectFault(/404/);
  const files = new Map(tinyShards(3).map((file, at) => [`/m/${shardName(at)}?download=true`, file]));
  let missing = shardName(2);
  const { url } = await listen((request, response) => response.writeHead(request.url.includes(missing) ? 404 : 200, CORS).end(files.get(request.url)));
  await lookUp(page, `${url}/m/${shardName(1)}?download=true`);
  await page.getByRole('alert').getByText(`status 404 for ${shardName(2)}`).waitFor();
  missing = 'none';
  await button(page, 'Look up').click();
  await button(page, 'Download').click();
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
});

test('Cancel ends a download, and one that breaks off says so; neither is kept', async ({ page, listen }) => {
  const host = await slowHost(listen, padded(4 * MEGABYTE));
  const downloadHalf = async () => {
    await lookUp(page, host.url);
    await button(page, 'Download').click();
    await eventually(async () => assert.equal(await page.getByRole('progressbar').evaluate((bar) => bar.position), 0.5));
  };
  await downloadHalf();
  await button(page, 'Cancel').click();
  await eventually(() => assert.ok(host.responses.at(-1).closed));
  await downloadHalf();
  host.responses.at(-1).destroy();
  await page.getByRole('alert').getByText(/broke off/).waitFor();
  assert.equal(await cached(page), 0);
});

test('local files survive a reload, can be switched between, and can be deleted', async ({ page }) => {
  await useFile(page, 'first.GGUF', tinyModel('warp'));
  await textbox(page, 'Message').waitFor();
  await link(page, 'Settings').click();
  await useFile(page, 'second.gguf', tinyModel('weft'));
  await button(page, 'Use first').waitFor();
  await button(page, 'Delete second').waitFor();
  await page.reload();
  await button(page, 'Use first').scrollIntoViewIfNeeded();
  await screenshot(page, 'in-tab-settings');
  await link(page, 'Chat').click();
  await (await ask(page, 'Hello')).getByText('weft weft').waitFor();
  assert.equal(await cached(page), 2);

  await link(page, 'Settings').click();
  await button(page, 'Delete second').click();
  await page.locator('.model-row', { hasText: 'first' }).getByText('In use').waitFor();
  await eventually(async () => assert.equal(await cached(page), 1));
  await link(page, 'Chat').click();
  await messages(page).nth(1).waitFor();
  await (await ask(page, 'Again')).getByText('warp warp').waitFor();

  await link(page, 'Settings').click();
  await button(page, 'Delete first').click();
  await eventually(async () => assert.equal(await cached(page), 0));
});

test('a model that the browser has cleared is named, with the remedy', async ({ page }) => {
  await useFile(page, 'tiny.gguf', tinyModel());
  await ask(page, 'Hello');
  await page.evaluate(() => caches.delete('tabloom:/some/path/:models'));
  await page.reload();
  await send(page, 'Again');
  await page.getByRole('alert').getByText(/tiny is not stored in this browser\. Add it in Settings/).waitFor();
});

test('with no cache the model still runs, and the page says that it is not kept', async ({ page }) => {
  await page.addInitScript(() => Object.defineProperty(window, 'caches', { value: undefined }));
  await page.reload();
  await useFile(page, 'tiny.gguf', tinyModel());
  await page.getByText(/would not store tiny/).waitFor();
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
});

test('a browser without JSPI gets the compatible build from the site', async ({ page, context, site }) => {
  await page.addInitScript(() => delete WebAssembly.Suspending);
  await page.reload();
  const compatible = context.waitForEvent('request', (request) => request.url() === `${site.url}lazy/wllama/compat/wllama.js`);
  await useFile(page, 'tiny.gguf', tinyModel());
  await compatible;
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
});

test('a download of wllama that fails is named, and the model starts on the next try', async ({ page, context }) => {
  const failures = [
    [(route) => route.abort(), /wllama, which runs tiny, did not load.*Failed to fetch/],
    [(route) => route.fulfill({ status: 404 }), /status 404 for .*wllama\.wasm/],
    [(route) => route.fulfill({ contentType: 'text/html', body: 'Sign in to this network' }), /wllama\.wasm is not WebAssembly/],
  ];
  for (const [answer, cause] of failures) {
    await context.route('**/wllama.wasm', answer, { times: 1 });
    await useFile(page, 'tiny.gguf', tinyModel());
    await page.getByRole('alert').getByText(cause).waitFor();
  }
  await useFile(page, 'tiny.gguf', tinyModel());
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
});

test('what is no model is refused, with the cause', { ...DARK, ...PHONE }, async ({ page, listen, downServer }) => {
  const isOnScreen = (element) => element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().bottom <= innerHeight;
  const refused = (cause) => eventually(async () => assert.ok(await page.getByRole('alert').getByText(cause).evaluate(isOnScreen)));
  const host = await listen((request, response) => {
    if (request.url === '/page.gguf') return response.writeHead(200, CORS).end('<!doctype html>');
    if (request.url === '/huge.gguf') return response.writeHead(200, { ...CORS, 'content-length': 3e9 }).write('GGUF');
    response.writeHead(404, CORS).end();
  });
  const addresses = [
    ['model.gguf', /whole address/],
    [`${host.url}/page.gguf`, /page\.gguf is not a GGUF model/],
    [`${host.url}/huge.gguf`, /huge\.gguf is larger than the 2 GB/],
    [`${host.url}/gone.gguf`, /status 404 for gone\.gguf/],
    [`${(await downServer()).url}/a.gguf`, /cannot be reached/],
  ];
  for (const [address, cause] of addresses) {
    await lookUp(page, address);
    await refused(cause);
    assert.equal(await textbox(page, 'Model URL').inputValue(), address);
  }
  const files = [
    ['notes.gguf', Buffer.from('Some notes'), /notes\.gguf is not a GGUF model/],
    ['empty.gguf', Buffer.alloc(0), /empty\.gguf is not a GGUF model/],
    ['big-00001-of-00003.gguf', tinyModel(), /big is split into 3 files, and big-00002-of-00003\.gguf is missing/],
  ];
  for (const [name, buffer, cause] of files) {
    await openFile(page, name, buffer);
    await refused(cause);
  }
  await useFile(page, 'cut.gguf', tinyModel().subarray(0, 20_000));
  await refused(/cut did not start/);
  await button(page, 'Delete cut').scrollIntoViewIfNeeded();
  await checkAccessibility(page);
  await screenshot(page, 'in-tab-refused');
});

test('a stored model is replaced only by one that starts, and replacing or deleting it can be undone', async ({ page, listen }) => {
  const undo = (notice) => button(page.locator('.toast', { hasText: notice }), 'Undo').click();
  const assertAnswer = async (word) => {
    await button(page, 'New chat').click();
    await (await ask(page, 'Hello')).getByText(`${word} ${word}`).waitFor();
    await link(page, 'Settings').click();
  };
  await useFile(page, 'tiny.gguf', tinyModel('warp'));
  await textbox(page, 'Message').waitFor();
  await link(page, 'Settings').click();
  const cut = tinyModel('weft').subarray(0, -1000);
  const host = await listen((_, response) => response.writeHead(200, CORS).end(cut));
  const download = () => lookUp(page, `${host.url}/tiny.gguf`).then(() => button(page, 'Download').click());
  for (const add of [() => useFile(page, 'tiny.gguf', cut), download]) {
    await add();
    await page.getByRole('alert').getByText(/tiny did not start.*is kept/).waitFor();
    await assertAnswer('warp');
  }

  await useFile(page, 'tiny.gguf', tinyModel('weft'));
  await undo('is replaced');
  await eventually(async () => assert.ok((await cachedText(page)).includes('warp')));
  await button(page, 'Delete tiny').click();
  await undo('is deleted');
  await page.locator('.model-row', { hasText: 'tiny' }).getByText('In use').waitFor();
  await assertAnswer('warp');
});
