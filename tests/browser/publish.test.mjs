import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { ask, button, checkAccessibility, connect, DARK, link, messages, PHONE, screenshot, test, textbox } from './support/index.mjs';
import { downloadFrom, file, importFiles, zip } from './support/setup.mjs';
import { copyOfSite, folderOf, openPublishing, publish, startHost, upload, WITH_WORKER, workerInControl } from './support/site.mjs';

const SETUP = 'tabloom-setup.zip';
const GREETING = 'Ask me about bread.\nI know <b>nothing</b> else.';
const step = (endpointName, more) => ({ type: 'Standard', endpointName, preset: 'Calm', ...more });

/** The files of a user whose workflow reads a persona, then calls two endpoints. */
const bakery = (more = {}) => ({
  'Configs/Users/baker.json': { customWorkflowOverride: true, customWorkflow: 'Main' },
  'Configs/Endpoints/Thinker.json': { endpoint: 'http://owner.invalid', apiTypeConfigFileName: 'Claude', apiKey: 'sk-in-a-file' },
  'Configs/Workflows/baker/Main.json': [
    { type: 'GetCustomFile', filepath: 'persona.txt' },
    step('Thinker', { prompt: 'Plan: {chat_user_prompt_last_one}' }),
    step('Writer', { prompt: '{agent1Output} Follow {agent2Output}' }),
  ],
  'Configs/Workflows/baker/Accounts.json': [step('Thinker', { prompt: 'Private.' })],
  'persona.txt': 'You bake.',
  'diary.txt': 'Private.',
  ...more,
});
const named = (title, more) => zip(bakery({ 'Configs/site.json': { title }, ...more })).buffer;

async function importBakery(page, more) {
  await importFiles(page, zip(bakery(more)));
  await page.getByText('Accounts', { exact: true }).waitFor();
}

const chosenWorkflow = (page) => page.getByRole('combobox', { name: 'Workflow' }).evaluate((select) => select.selectedOptions[0].label);

test('a published site serves a new visitor under a sub-path, then opens offline', async ({ t, page, mock, startMock, listen, newContext }) => {
  await page.getByText('Add a key, or name a model').click();
  await page.getByLabel('API key').fill('sk-typed-by-the-owner');
  await connect(page, mock.url);
  await importBakery(page);
  const files = await publish(page, { title: 'Crumb & <Co>', greeting: GREETING, workflow: 'baker' });

  const setup = Object.entries(unzipSync(files[SETUP]));
  for (const [path, bytes] of [...setup, ...Object.entries(files)]) {
    for (const secret of ['sk-typed-by-the-owner', 'sk-in-a-file', 'owner.invalid', mock.url]) assert.ok(!Buffer.from(bytes).includes(secret), `${path} holds ${secret}`);
  }
  assert.ok(setup.every(([, bytes]) => !strFromU8(bytes).includes('Private')));
  assert.equal(JSON.parse(strFromU8(files['manifest.webmanifest'])).name, 'Crumb & <Co>');

  const [host, theirs, context] = await Promise.all([startHost(listen, { '/shops/crumb/': folderOf(t, files) }), startMock(), newContext(WITH_WORKER)]);
  const visitor = await context.newPage();
  await visitor.goto(`${host.url}/shops/crumb/`);
  await visitor.getByRole('heading', { name: 'Welcome to Crumb & <Co>' }).waitFor();
  assert.equal(await visitor.title(), 'Crumb & <Co>');
  await connect(visitor, theirs.url);
  await visitor.getByText('I know <b>nothing</b> else.').waitFor();
  await checkAccessibility(visitor);
  await screenshot(visitor, 'published-chat');
  theirs.replies.push('the recipe');
  await (await ask(visitor, 'Rye?')).getByText('Echo: You bake. Follow the recipe').waitFor();
  assert.equal(theirs.calls[0].body.messages.at(-1).content, 'Plan: Rye?');
  assert.deepEqual(mock.calls, []);
  assert.deepEqual(host.served.filter(({ status }) => status !== 200), []);

  await workerInControl(visitor);
  host.down = true;
  await context.setOffline(true);
  await visitor.reload();
  await messages(visitor).getByText('Follow the recipe').waitFor();
  assert.match(await visitor.title(), /Crumb & <Co>$/);
  assert.equal(await visitor.getByRole('alert').count(), 0);

  // A model on the visitor's own machine needs no host.
  await context.setOffline(false);
  await (await ask(visitor, 'Spelt?')).getByText('Follow Echo: Plan: Spelt?').waitFor();
});

for (const [name, options] of Object.entries({ light: {}, 'dark phone': { ...DARK, ...PHONE } })) {
  test(`the dialog lists the files that go in (${name})`, options, async ({ page, site }) => {
    await page.goto(`${site.url}#/workflows`);
    const lore = [{ type: 'GetCustomFile', filepath: '{chat_user_prompt_last_one}.txt' }];
    await page.getByLabel('Import files').setInputFiles(zip(bakery({ 'Configs/Workflows/baker/Lore.json': lore })));
    await page.getByText('Accounts', { exact: true }).waitFor();
    await screenshot(page, `publish-button-${name}`);
    await button(page, 'Publish').click();
    const list = page.getByRole('list', { name: 'Files that go in' });
    const workflow = page.getByRole('dialog').getByRole('combobox', { name: 'Workflow' });
    await workflow.selectOption({ label: 'baker' });
    await list.getByText('persona.txt').waitFor();
    const users = ['Configs/Users/_current-user.json', 'Configs/Users/baker.json'];
    assert.deepEqual(await list.getByRole('listitem').allTextContents(), ['Configs/Endpoints/Thinker.json', ...users, 'Configs/Workflows/baker/Main.json', 'Configs/site.json', 'persona.txt']);

    await workflow.selectOption({ label: 'Lore' });
    await list.getByRole('checkbox', { name: 'persona.txt' }).check();
    await checkAccessibility(page);
    await screenshot(page, `publish-dialog-${name}`);
    const setup = unzipSync(unzipSync(await downloadFrom(page, 'Download the site'))[SETUP]);
    assert.deepEqual(Object.keys(setup).filter((path) => path.endsWith('.txt')), ['persona.txt']);
  });
}

test('a file that does not come fails the download, and the form keeps its text', async ({ page }) => {
  await page.route('**/styles.css?*', (route) => route.fulfill({ status: 503 }));
  const dialog = await openPublishing(page);
  await textbox(dialog, 'Title').fill('Crumb');
  await button(dialog, 'Download the site').click();
  await dialog.getByRole('alert').getByText('styles.css did not come').waitFor();
  assert.equal(await textbox(dialog, 'Title').inputValue(), 'Crumb');
  assert.ok(await button(dialog, 'Download the site').isEnabled());
});

test('a site proposes its default model, and can be published again', async ({ t, page, mock, serveSite }) => {
  const listing = { json: { data: [{ id: 'small' }, { id: 'large' }] }, headers: { 'access-control-allow-origin': '*' } };
  await page.route('**/v1/models', (route) => route.fulfill(listing));
  await page.getByText('Add a key, or name a model').click();
  await textbox(page, 'Model name').fill('large');
  await connect(page, mock.url);
  const first = await publish(page, { title: 'First', workflow: 'Think then answer', model: `large at ${mock.url}` });

  await page.goto((await serveSite(folderOf(t, first))).url);
  await page.getByText('Welcome to First').waitFor();
  const second = await publish(page, { title: 'Second' });
  assert.deepEqual(Object.keys(second), Object.keys(first));

  await page.goto((await serveSite(folderOf(t, second))).url);
  await page.getByText('Welcome to Second').waitFor();
  assert.equal(await textbox(page, 'Server address').inputValue(), mock.url);
  await button(page, 'Connect').click();
  await ask(page, 'Hello');
  assert.equal(await chosenWorkflow(page), 'Think then answer');
  assert.deepEqual(mock.calls.map((call) => call.body.model), ['large', 'large']);
});

test('a plain export beside index.html is the assistant', async ({ t, page, mock, startMock, serveSite }) => {
  await connect(page, mock.url);
  await importFiles(page, file('Pirate.json', [step('Captain', { prompt: 'Arr: {chat_user_prompt_last_one}' })]));
  await page.getByText('Pirate', { exact: true }).waitFor();
  const site = await serveSite(copyOfSite(t, { [SETUP]: await downloadFrom(page, 'Export') }));

  await page.goto(site.url);
  await connect(page, (await startMock()).url);
  await (await ask(page, 'Ahoy')).getByText('Echo: Arr: Ahoy').waitFor();
  assert.deepEqual(mock.calls, []);
});

test('a broken setup is named, and a missing one is no fault', { open: false }, async ({ t, page, mock, serveSite }) => {
  const folder = copyOfSite(t, { [SETUP]: named('Crumb').subarray(0, 200) });
  await page.goto((await serveSite(folder)).url);
  await page.getByRole('alert').getByText(/tabloom-setup\.zip.*cannot be read/).waitFor();
  await screenshot(page, 'published-broken');
  await connect(page, mock.url);

  rmSync(join(folder, SETUP));
  await page.reload();
  await textbox(page, 'Message').waitFor();
  assert.equal(await page.getByRole('alert').count(), 0);
});

test("a newer setup updates its own files, and leaves the visitor's", { open: false, ...WITH_WORKER }, async ({ t, page, mock, serveSite }) => {
  const folder = copyOfSite(t, { [SETUP]: named('Crumb') });
  await page.goto((await serveSite(folder)).url);
  await connect(page, mock.url);
  await workerInControl(page);
  await importFiles(page, zip({ 'Configs/Users/baker.json': bakery()['Configs/Users/baker.json'], 'persona.txt': 'You grill.' }));
  await page.getByRole('dialog').getByRole('button', { name: /^Replace/ }).click();
  await button(page, 'New chat').click();
  await (await ask(page, 'Rye?')).getByText('You grill. Follow').waitFor();

  const main = [{ type: 'GetCustomFile', filepath: 'persona.txt' }, step('Newcomer', { prompt: 'Newer. {agent1Output}' })];
  upload(folder, { [SETUP]: named('Crust', { 'Configs/Workflows/baker/Main.json': main, 'persona.txt': 'You knead.' }) });
  await page.reload();
  await messages(page).nth(1).waitFor();
  assert.match(await page.title(), /Crust$/);
  await (await ask(page, 'Spelt?')).getByText('Echo: Newer. You grill.').waitFor();
});

test('two sites on one origin keep their data and their workers apart', { open: false, ...WITH_WORKER }, async ({ t, page, mock, listen }) => {
  const [inner, outer] = ['Inner', 'Outer'].map((title) => copyOfSite(t, { [SETUP]: named(title) }));
  const host = await startHost(listen, { '/inner/': inner, '/': outer });
  await page.goto(host.url);
  await connect(page, mock.url);
  await ask(page, 'Only outside');
  await workerInControl(page);

  await page.goto(`${host.url}/inner/`);
  await page.getByText('Welcome to Inner').waitFor();
  await workerInControl(page);
  assert.equal(await page.getByText(/Only outside|new version/).count(), 0);
  assert.deepEqual(await page.evaluate(() => caches.keys().then((names) => names.filter((name) => name.endsWith(':site')))), ['tabloom:/:site', 'tabloom:/inner/:site']);

  host.down = true;
  await page.reload();
  await page.getByText('Welcome to Inner').waitFor();
  await page.goto(host.url);
  await link(page, 'Only outside').waitFor();
  assert.equal(await page.title(), 'Outer');
});
