// A published assistant over documents, as its visitors meet it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { BAKERY } from '../support/documents.mjs';
import { addFolder, passages, publishCollection } from './support/documents.mjs';
import { DARK, DIST, PHONE, ask, button, checkAccessibility, connect, eventually, link, messages, screenshot, send, test, textbox } from './support/index.mjs';
import { file, zip } from './support/setup.mjs';
import { WITH_WORKER, copyOfSite, folderOf, startHost, workerInControl } from './support/site.mjs';

const LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="5" fill="#c80"/></svg>';
const STARTER = 'How do I order a cake?';

async function publishBakery({ t, page }, fill = () => {}) {
  await addFolder(t, page, 'bakery', BAKERY);
  await textbox(page, 'Address of its pages on the web').fill('https://crumb.example/');
  return publishCollection(page, 'bakery', async (dialog) => {
    await textbox(dialog, 'Title').fill('Crumb');
    await textbox(dialog, 'Greeting').fill('Ask about our bread and cakes.');
    await textbox(dialog, 'Questions to click, one on each line').fill(`${STARTER}\nWhen are you open?`);
    await dialog.getByLabel('Colour').fill('#ffcc00');
    await dialog.getByLabel('Choose a logo').setInputFiles({ ...file('logo.svg', LOGO), mimeType: 'image/svg+xml' });
    await dialog.getByRole('figure', { name: 'Preview' }).locator('img').waitFor();
    await fill(dialog);
  });
}

async function visit({ t, listen, newContext }, files, options) {
  const host = await startHost(listen, { '/ask/': folderOf(t, files) });
  const visitor = await (await newContext(options)).newPage();
  await visitor.goto(`${host.url}/ask/`);
  return { host, visitor };
}

const siteOf = (t, setup) => copyOfSite(t, { 'tabloom-setup.zip': zip(setup).buffer });

for (const [name, options] of [['light', {}], ['dark', DARK], ['phone', PHONE]]) {
  test(`a visitor gets passages at once, and then a cited answer: ${name}`, options, async (session) => {
    const files = await publishBakery(session, async (dialog) => {
      await dialog.getByRole('checkbox', { name: "Offer a model in the visitor's tab" }).check();
      await dialog.getByText('Documents/bakery/ (3 documents)').waitFor();
      await checkAccessibility(session.page);
      await screenshot(session.page, `assistant-publish-${name}`);
    });
    await session.page.getByText('/embed.js" data-accent="#ffcc00" async></script>').waitFor();
    const { host, visitor } = await visit(session, files, options);
    await textbox(visitor, 'Message').waitFor();
    assert.deepEqual([await link(visitor, 'Playground').count(), await visitor.getByRole('combobox').count()], [0, 0]);
    await checkAccessibility(visitor);
    await screenshot(visitor, `assistant-first-${name}`);

    await button(visitor, STARTER).click();
    assert.equal(await link(passages(visitor).first(), 'Cakes › Ordering').getAttribute('href'), 'https://crumb.example/orders/cakes#ordering');
    assert.deepEqual(host.served.filter(({ path, status }) => status !== 200 || /page-worker|split_talk/.test(path)), []);
    await visitor.reload();
    await button(visitor, 'In this tab (680 MB download)').waitFor();
    await checkAccessibility(visitor);
    await screenshot(visitor, `assistant-passages-${name}`);

    await button(visitor, 'On my own server').click();
    await textbox(visitor, 'Server address').fill(session.mock.url);
    await screenshot(visitor, `assistant-offer-${name}`);
    session.mock.replies.push('Three days ahead [1].');
    await button(visitor, 'Connect').click();
    await visitor.getByRole('list', { name: 'Sources' }).getByText('Cakes › Ordering').waitFor();
    assert.deepEqual([await messages(visitor).count(), await button(visitor, 'Steps').count()], [2, 0]);
    await checkAccessibility(visitor);
    await screenshot(visitor, `assistant-answer-${name}`);
  });
}

test('a site holds only what its assistant uses, searches offline, and Publish remembers it', async (session) => {
  const { t, page } = session;
  await addFolder(t, page, 'private', { 'diary.md': 'Not for visitors.' });
  await page.getByText('Added 1 document.').waitFor();
  const files = await publishBakery(session);
  assert.deepEqual(Object.keys(files).filter((path) => /wllama|onnx|editor|split_screens|split_suites/.test(path)), []);
  assert.deepEqual(JSON.parse(strFromU8(files['files.json'])).filter(({ path }) => !files[path]), []);
  const setup = Object.keys(unzipSync(files['tabloom-setup.zip']));
  assert.deepEqual([/private/, /_index\/keywords/].map((pattern) => setup.some((path) => pattern.test(path))), [false, true]);

  const { host, visitor } = await visit(session, files, WITH_WORKER);
  await workerInControl(visitor);
  host.down = true;
  await visitor.goto(`${host.url}/ask/#/playground`);
  await visitor.reload();
  await send(visitor, 'When does the shop open?');
  await passages(visitor).first().getByText('The shop opens at seven').waitFor();
  assert.equal(await visitor.getByRole('button', { name: 'In this tab' }).count(), 0);

  await page.reload();
  await button(page, 'Publish bakery').click();
  await page.getByRole('figure', { name: 'Preview' }).getByText(STARTER).waitFor();
  assert.equal(await page.getByLabel('Colour').inputValue(), '#ffcc00');
});

test('each collection keeps its own choices for publishing', async (session) => {
  const { t, page } = session;
  await publishBakery(session);
  await addFolder(t, page, 'garden', { 'roses.md': 'Prune in March.' });
  await publishCollection(page, 'garden', async (dialog) => {
    assert.equal(await textbox(dialog, 'Title').inputValue(), '');
    await textbox(dialog, 'Title').fill('Thorn');
  });
  for (const [name, title] of [['bakery', 'Crumb'], ['garden', 'Thorn']]) {
    const files = await publishCollection(page, name);
    const setup = unzipSync(files['tabloom-setup.zip']);
    assert.equal(JSON.parse(strFromU8(setup['Configs/site.json'])).title, title);
    assert.deepEqual(Object.keys(setup).filter((path) => path.includes('Sites')), []);
  }
});

test("an embedded chat goes on from page to page, and leaves the host's Back button alone", async (session) => {
  const { t, listen, newContext } = session;
  const host = await startHost(listen, { '/ask/': folderOf(t, await publishBakery(session)) });
  const shop = await listen((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html><script src="${host.url}/ask/embed.js" async></script>`));
  const visitor = await (await newContext()).newPage();
  const frame = visitor.frameLocator('iframe');
  await visitor.goto(`${shop.url}/one`);
  const entries = await visitor.evaluate(() => history.length);
  await button(visitor, 'Ask a question').click();
  for (const question of ['How do I order a cake?', 'When does the shop open?']) {
    await button(frame, 'Menu').click();
    await button(frame, 'New chat').click();
    await button(frame, STARTER).waitFor();
    await send(frame, question);
    await passages(frame).first().waitFor();
  }
  assert.equal(await visitor.evaluate(() => history.length), entries);
  await visitor.goto(`${shop.url}/two`);
  await button(visitor, 'Ask a question').click();
  await passages(frame).first().getByText('The shop opens at seven').waitFor();
});

test("the site's server answers the first message, and while it is down the passages do", async (session) => {
  const { page, mock } = session;
  await connect(page, mock.url);
  const files = await publishBakery(session, async (dialog) => {
    await dialog.getByRole('combobox', { name: 'Default model' }).selectOption({ index: 1 });
    await dialog.getByRole('checkbox', { name: 'Answer with this server at once', checked: true }).waitFor();
    await dialog.getByText('Visitors from the internet cannot reach this address.').waitFor();
    await dialog.getByRole('checkbox', { name: 'open the steps' }).check();
  });
  const { visitor } = await visit(session, files);
  const asked = [];
  await visitor.route(`${mock.url}/**`, (route) => asked.push(route.abort()));
  await visitor.getByText(`Your messages are sent to ${new URL(mock.url).host}.`).waitFor();
  assert.deepEqual(asked, []);
  await button(visitor, STARTER).click();
  await passages(visitor).first().waitFor();
  await screenshot(visitor, 'assistant-server-down');
  await visitor.unroute(`${mock.url}/**`);
  mock.replies.push('Three days ahead [1].');
  await button(visitor, 'Try again').click();
  await button(visitor, 'Source 1').waitFor();
  await button(visitor, 'Steps').click();
  await visitor.getByText('Search the documents').first().waitFor();
  assert.equal(await button(visitor, 'Open in the playground').count(), 0);

  await visitor.route(`${mock.url}/**`, (route) => route.abort());
  await visitor.reload();
  await send(visitor, 'When does the shop open?');
  await passages(visitor).getByText('The shop opens at seven').waitFor();
});

test('a setup that was written by hand has no index, and is searched all the same', { open: false }, async ({ t, page, serveSite }) => {
  const workflow = [{ type: 'DocumentSearch', folder: 'pages' }];
  const site = { chatOnly: true, accent: 'tael', workflow: 'Find' };
  await page.goto((await serveSite(siteOf(t, { 'Configs/site.json': site, 'Configs/Workflows/tabloom/Find.json': workflow, 'pages/a.md': '> High tide\n> is at noon.' }))).url);
  await page.getByRole('alert').getByText('field accent: this is no colour').waitFor();
  await ask(page, 'tide');
  assert.equal(await passages(page).locator('blockquote').innerText(), 'High tide is at noon.');
});

/** As in a frame of another site, for a visitor who blocks third-party cookies. */
function blockStorage() {
  const refuse = () => {
    throw new DOMException('Access is denied.', 'SecurityError');
  };
  for (const name of ['localStorage', 'sessionStorage', 'caches']) Object.defineProperty(window, name, { get: refuse });
  IDBFactory.prototype.open = refuse;
  if (navigator.locks) navigator.locks.request = async () => refuse();
}

for (const [name, options] of [['desktop', {}], ['phone', PHONE]]) {
  test(`one tag embeds it in another origin, by keyboard and with no storage: ${name}`, async (session) => {
    const { t, listen, newContext, mock } = session;
    const host = await startHost(listen, { '/ask/': folderOf(t, await publishBakery(session)) });
    const headers = { 'content-type': 'text/html', 'content-security-policy': `default-src 'none'; script-src ${host.url}; frame-src ${host.url}` };
    const html = `<!doctype html><html lang=en><meta name=viewport content="width=device-width"><title>Shop</title><h1>Our shop</h1><script src="${host.url}/ask/embed.js" async></script>`;
    const shop = await listen((_, response) => response.writeHead(200, headers).end(html));
    const context = await newContext(options);
    await context.addInitScript(blockStorage);
    const visitor = await context.newPage();
    await visitor.goto(shop.url);
    await button(visitor, 'Ask a question').waitFor();
    assert.deepEqual(host.served.map((it) => it.path), ['/ask/embed.js']);
    await screenshot(visitor, `embed-closed-${name}`);

    await visitor.keyboard.press('Tab');
    await visitor.keyboard.press('Enter');
    const frame = visitor.frameLocator('iframe');
    await send(frame, 'When does the shop open?');
    await passages(frame).first().getByText('The shop opens at seven').waitFor();
    await screenshot(visitor, `embed-open-${name}`);
    await button(frame, 'On my own server').click();
    await textbox(frame, 'Server address').fill(mock.url);
    mock.replies.push('At seven [1].');
    await button(frame, 'Connect').click();
    await frame.getByRole('list', { name: 'Sources' }).waitFor();
    await screenshot(visitor, `embed-answer-${name}`);
    await textbox(frame, 'Message').press('Escape');
    await eventually(async () => assert.equal(await button(visitor, 'Ask a question').evaluate((it) => it.matches(':focus')), true));
    await visitor.keyboard.press('Enter');
    await button(frame, 'Source 1').waitFor();
  });
}

test('the site has an assistant over the manual', { skip: !existsSync(join(DIST, 'help')) && 'only a build of the site and the package has it' }, async ({ page, context }) => {
  const [help] = await Promise.all([context.waitForEvent('page'), link(page, 'Help').click()]);
  const { starters } = JSON.parse(strFromU8(unzipSync(readFileSync(join(DIST, 'help/tabloom-setup.zip')))['Configs/site.json']));
  await button(help, starters[1]).click();
  await passages(help).getByText('Test suites › In CI').waitFor();
  assert.match(await passages(help).getByRole('link', { name: 'Test suites › In CI' }).first().getAttribute('href'), /\/path\/manual\/suites\.html#in-ci$/);
  await screenshot(help, 'help');
});
