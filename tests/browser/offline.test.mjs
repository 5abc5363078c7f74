import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, button, checkAccessibility, connect, DIST, eventually, link, messages, ROOT, screenshot, send, test, textbox } from './support/index.mjs';
import { bundle, copyOfSite, folderOf, publish, startHost, storedFiles, WITH_WORKER, workerInControl } from './support/site.mjs';
import { tinyModel } from './support/tiny-model.mjs';

const OPTIONS = { open: false, ...WITH_WORKER };
const BASE = '/app/';

/** Makes a version whose page sets `window.isNewer`. */
function release(folder, settings) {
  appendFileSync(join(folder, 'tabloom-page.js'), '\nwindow.isNewer = true;');
  bundle(folder, settings);
}

const isNewer = (page) => page.evaluate(() => window.isNewer === true);
const lookForUpdate = (page) => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));

test('a visit contacts no other origin, lacks no file, and fetches no lazy part', OPTIONS, async ({ page, context, listen }) => {
  const host = await startHost(listen, { [BASE]: DIST });
  const origins = new Set();
  const errors = [];
  context.on('request', (request) => origins.add(new URL(request.url()).origin));
  context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(host.url + BASE);
  await workerInControl(page);
  assert.deepEqual(host.served.filter(({ path }) => path.includes('lazy/')), []);
  for (const screen of ['Playground', 'Workflows', 'Settings']) {
    await link(page, screen).click();
    await page.getByRole('heading', { name: screen, exact: true }).waitFor();
  }
  assert.deepEqual([...origins], [host.url]);
  assert.deepEqual([errors, host.served.filter(({ status }) => status !== 200)], [[], []]);
});

test('a later visit stores the smaller parts, and the page from the cache keeps its policy', OPTIONS, async ({ page, mock, listen, expectFault }) => {
  const host = await startHost(listen, { [BASE]: DIST });
  await page.goto(host.url + BASE);
  await connect(page, mock.url);
  await workerInControl(page);
  host.served.length = 0;
  await page.reload();
  const later = JSON.parse(readFileSync(join(DIST, 'files.json'))).filter(({ keep }) => keep === 'later');
  await eventually(async () => {
    const stored = await storedFiles(page, BASE);
    assert.deepEqual(later.filter(({ path }) => !stored.includes(path)), []);
  });
  assert.deepEqual(host.served.filter(({ path }) => path.endsWith('.wasm')), []);

  host.down = true;
  await page.goto(`${host.url + BASE}index.html?from=bookmark`);
  mock.replies.push('$$x^2$$');
  await (await ask(page, 'A formula, please.')).locator('math').waitFor();
  expectFault(/inline script/);
  await assert.rejects(page.addScriptTag({ content: 'window.ran = true' }));
});

for (const path of ['sw.js', 'index.html']) {
  test(`a first visit is stored though the host fails once for ${path}`, OPTIONS, async ({ page, listen }) => {
    const host = await startHost(listen, { [BASE]: DIST });
    host.flaky.add(BASE + path);
    await page.goto(host.url + BASE);
    await workerInControl(page);
    assert.deepEqual(host.served.filter(({ status }) => status !== 200), [{ path: BASE + path, status: 503 }]);
    host.down = true;
    await page.reload();
    await textbox(page, 'Server address').waitFor();
  });
}

test('the browser finds it fit to install', OPTIONS, async ({ page, context, site }) => {
  await page.goto(site.url);
  await workerInControl(page);
  const devtools = await context.newCDPSession(page);
  const { errors, manifest } = await devtools.send('Page.getAppManifest');
  assert.deepEqual([errors, manifest.startUrl, manifest.scope], [[], site.url, site.url]);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  // A test's profile is a private one.
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito'), []);
});

test('a new version is offered, and waits for a reply in another tab', OPTIONS, async ({ t, page, context, mock, serveSite }) => {
  const folder = copyOfSite(t);
  const site = await serveSite(folder);
  await page.goto(site.url);
  await connect(page, mock.url);
  await workerInControl(page);
  const held = mock.hold({ chunks: ['One, ', 'two.'] });
  await send(page, 'Count.');
  held.release(1);
  await messages(page).getByText('One,').waitFor();

  release(folder);
  const other = await context.newPage();
  await other.goto(page.url());
  await lookForUpdate(other);
  await button(page, 'Update').waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'update-offered');
  await button(other, 'Update').click();
  await other.getByText('once no reply is being written').waitFor();
  // The tab waits for one lock to hear of the reply's end, and for one more to update.
  await eventually(async () => assert.equal(await other.evaluate(async () => (await navigator.locks.query()).pending.length), 2));
  assert.equal(await other.evaluate(async () => (await navigator.serviceWorker.getRegistration()).waiting.state), 'installed');
  assert.equal(await isNewer(other), false);

  held.release();
  await eventually(async () => assert.ok(await isNewer(other)));
  await messages(other).getByText('One, two.').waitFor();
  assert.equal(await isNewer(page), false, 'a tab reloads only when asked to');
  await button(page, 'Update').click();
  await eventually(async () => assert.ok(await isNewer(page)));
  assert.deepEqual((await storedFiles(page, new URL(site.url).pathname)).filter((path) => path === 'tabloom-page.js'), ['tabloom-page.js']);
});

test('a version that is half uploaded is not taken', OPTIONS, async ({ t, page, serveSite }) => {
  const folder = copyOfSite(t);
  await page.goto((await serveSite(folder)).url);
  await workerInControl(page);
  release(folder);
  appendFileSync(join(folder, 'tabloom-page.js'), '\n// Not the file that the worker lists.');
  const state = await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.getRegistration()).update();
    await new Promise((resolve) => installing.addEventListener('statechange', resolve));
    return installing.state;
  });
  assert.equal(state, 'redundant');
  await page.reload();
  await textbox(page, 'Server address').waitFor();
  assert.equal(await isNewer(page), false);
});

test('a site with a model of its own answers offline, also once published and updated', OPTIONS, async ({ t, page, context, listen, serveSite }) => {
  const built = copyOfSite(t);
  const model = { TABLOOM_MODEL: join(folderOf(t, { 'Tiny #1.gguf': tinyModel() }), 'Tiny #1.gguf') };
  bundle(built, model);
  await page.goto((await serveSite(built)).url);
  const folder = folderOf(t, await publish(page, { title: 'Loom', greeting: 'I know one word.' }));
  const host = await startHost(listen, { [BASE]: folder });

  await page.goto(host.url + BASE);
  await page.getByText('kB from this site').waitFor();
  await screenshot(page, 'published-with-model');
  await button(page, 'Download Tiny #1').click();
  await (await ask(page, 'Hello')).getByText('loom loom').waitFor();
  await eventually(async () => assert.ok((await storedFiles(page, BASE)).some((path) => path.endsWith('wllama.wasm'))));

  release(folder, model);
  await lookForUpdate(page);
  await button(page, 'Update').click();
  await eventually(async () => assert.ok(await isNewer(page)));

  host.down = true;
  await context.setOffline(true);
  await page.reload();
  await button(page, 'New chat').click();
  await page.getByText('I know one word.').waitFor();
  await (await ask(page, 'Again')).getByText('loom loom').waitFor();
});

test('the build refuses a model that is none', { open: false }, ({ t }) => {
  const cwd = folderOf(t, { 'notes.gguf': 'Not a model.' });
  for (const [file, words] of [['notes.gguf', /notes\.gguf is not a GGUF model/], ['absent.gguf', /no file at "absent\.gguf"/]]) {
    const { status, stderr } = spawnSync(join(ROOT, 'scripts/build'), ['--with-model', file], { cwd, encoding: 'utf8' });
    assert.equal(status, 1);
    assert.match(stderr, words);
  }
});

test('the site links to the licences of what it includes', async ({ page, site }) => {
  await link(page, 'Settings').click();
  const address = new URL(await link(page, 'Licences of what it includes').getAttribute('href'), site.url);
  const notices = await (await fetch(address)).text();
  for (const name of ['leptos', 'minijinja', '@codemirror/view', '@wllama/wllama', 'highlight.js', 'fflate']) assert.match(notices, new RegExp(`^${name} \\d`, 'm'));
  assert.match(notices, /Permission is hereby granted/);
  assert.doesNotMatch(notices, /^(proptest|eslint) /m);
});
