// Collections, answers with citations, and documents as attachments.
import assert from 'node:assert/strict';
import { BAKERY, docx, pdf } from '../support/documents.mjs';
import { addFiles, addFolder, collection, passages, searchFor } from './support/documents.mjs';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, link, messages, screenshot, test, textbox } from './support/index.mjs';
import { exportSetup, file, zip } from './support/setup.mjs';

const sent = (call) => call.body.messages.map((it) => it.content).join('\n');
const sources = (reply) => reply.getByRole('list', { name: 'Sources' }).getByRole('listitem');
const firstPassage = (page, pattern) => eventually(async () => assert.match(await passages(page).first().innerText(), pattern));

for (const [name, options] of [['light', {}], ['dark', DARK], ['phone', PHONE]]) {
  test(`a folder answers a question, with citations: ${name}`, options, async ({ t, page, site, mock }) => {
    await connect(page, mock.url);
    await page.goto(`${site.url}#/documents`);
    await page.getByText('Ask questions of your own documents').waitFor();
    await screenshot(page, `documents-empty-${name}`);
    await addFolder(t, page, 'bakery', BAKERY);
    await collection(page, 'bakery').getByText('3 documents · 5 passages').waitFor();
    await textbox(page, 'Address of its pages on the web').fill('https://crumb.example/');
    await searchFor(page, 'ordering a cake');
    await firstPassage(page, /^Cakes › Ordering/);
    await checkAccessibility(page);
    await screenshot(page, `documents-${name}`);

    await button(page, 'Ask bakery').click();
    mock.replies.push('Three days ahead [1], with a deposit [1, 9]. It costs 4 to deliver [2]. Not `[3]`, nor [8].');
    const reply = await ask(page, 'Deposit for a cake order, and the courier?');
    assert.equal(mock.calls.length, 1);
    assert.match(sent(mock.calls[0]), /\[1\] Cakes › Ordering\n[^]*\[2\] Delivery\nA courier[^]*\{agent1Output\}/);
    await page.reload();
    await sources(reply).nth(1).waitFor();
    assert.deepEqual(await reply.locator('.markdown').getByRole('button').allInnerTexts(), ['[1]', '[1]', '[2]']);
    const addresses = await sources(reply).getByRole('link').evaluateAll((links) => links.map((it) => it.href));
    assert.deepEqual(addresses, ['https://crumb.example/orders/cakes#ordering', 'https://crumb.example/shipping']);
    assert.ok((await page.getByRole('combobox', { name: 'Workflow' }).boundingBox()).width > 100);
    await checkAccessibility(page);
    await screenshot(page, `citations-${name}`);
    await button(reply, 'Source 1').first().click();
    await page.getByRole('dialog', { name: 'Cakes › Ordering' }).getByRole('cell', { name: 'large' }).waitFor();
    await screenshot(page, `citation-open-${name}`);
  });
}

test("a collection's workflow that was made before the model follows the model's reply limit", async ({ t, page, mock }) => {
  await addFolder(t, page, 'bakery', BAKERY);
  await button(page, 'Ask bakery').click();
  await connect(page, mock.url);
  await ask(page, 'When does it open?');
  await button(page, 'New chat').click();
  await page.getByRole('combobox', { name: 'Workflow' }).selectOption('Ask my documents');
  await ask(page, 'When does it open?');
  assert.deepEqual(mock.calls.map(({ body }) => body.max_tokens ?? body.n_predict), [8192, 8192]);
});

test('a follow-up is made to stand alone, and a passage stays text', async ({ t, page, mock }) => {
  await connect(page, mock.url);
  await addFolder(t, page, 'bakery', { ...BAKERY, 'bad.md': '---\nurl: javascript:alert(1)\n---\nNuts again.' });
  await button(page, 'Ask bakery').click();
  await ask(page, 'When does it open?');
  mock.replies.push('Do the cakes hold nuts?', 'They may.');
  const reply = await ask(page, 'And in them?');
  assert.match(sent(mock.calls[1]), /When does it open\?[^]*And in them\?/);
  assert.match(sent(mock.calls[2]), /\[1\] Cakes › Allergies/);
  await reply.getByText('found, none cited').click();
  assert.deepEqual(await reply.getByRole('link').evaluateAll((links) => links.map((it) => it.href)), ['https://crumb.example/shipping']);
  await reply.getByRole('button', { name: 'Cakes › Allergies' }).click();
  await page.getByRole('dialog').getByText('<img src=x onerror="alert(1)"> {agent1Output}').waitFor();
});

test('each kind of file is read, and a bad one is named while the others go in', async ({ page }) => {
  const report = await pdf([['Welcome.'], [], ['The harbour dues rise in March.', 'Pay them by card.']], { title: 'Harbour report' });
  await addFiles(page, [
    file('report.PDF', report),
    file('scan.pdf', await pdf([[], []])),
    file('locked.pdf', await pdf([['Secret']], { encrypted: true })),
    file('cut.pdf', report.slice(0, 100)),
    file('rules.docx', docx([{ heading: 'Mooring' }, 'Ropes & fenders are checked weekly.', [['berth', 'depth'], ['north', '4 m']]])),
    file('cut.docx', docx(['x']).slice(0, 50)),
    file('page.html', '<title>Ferries</title><nav>Home</nav><p>The ferry leaves hourly.'),
    file('wide.txt', Buffer.from('\ufeffZoë keeps the lighthouse.\r\n', 'utf16le')),
    file('latin.txt', Buffer.from('Zo\xeb', 'latin1')),
    file('photo.jpg', 'x'),
    zip({ 'tides/a.md': '# Tides\nHigh water is at noon.', 'tides/.git/x.md': 'hidden', '__MACOSX/tides/._a.md': 'x' }),
  ]);
  await page.getByText('Added 5 documents. Skipped 1 file of another kind, such as photo.jpg.').waitFor();
  const refusals = await page.getByRole('alert').innerText();
  for (const named of [/scan\.pdf: .*scanned/, /locked\.pdf: .*encrypted/, /cut\.pdf: .*damaged/, /cut\.docx: .*damaged/, /latin\.txt: .*UTF-8/]) assert.match(refusals, named);
  await page.getByText('report.PDF: no text was found on 1 of its 3 pages').waitFor();
  await collection(page, 'tides').getByText('1 document · 1 passage').waitFor();
  await screenshot(page, 'documents-refused');
  for (const [question, passage] of [
    ['dues', /^Harbour report, page 3\s+The harbour dues rise in March\.\n\nPay them by card\./],
    ['fenders', /^rules › Mooring\s+Ropes & fenders[^]*\| north \| 4 m \|/],
    ['ferry', /^Ferries\s+The ferry leaves hourly\.$/],
    ['zoe', /Zoë keeps/],
  ]) {
    await searchFor(page, question);
    await firstPassage(page, passage);
  }
});

test('each search shows only its own passages', async ({ t, page }) => {
  await addFolder(t, page, 'notes', { 'ropes.md': '# Ropes\n\nCoil them.', 'sails.md': '# Sails\n\nFold them.' });
  for (const [question, passage] of [['ropes', /^Ropes\s+Coil them\.$/], ['sails', /^Sails\s+Fold them\.$/]]) {
    await searchFor(page, question);
    await firstPassage(page, passage);
  }
});

test('a folder that is added again replaces its collection, and removals can be undone', async ({ t, page }) => {
  const menu = await pdf([['Soup of the day.']]);
  await addFolder(t, page, 'bakery', { ...BAKERY, 'menu.pdf': menu });
  await page.getByText('Added 4 documents.').waitFor();
  await addFolder(t, page, 'bakery', { 'index.md': '# Closed for good', 'orders/cakes.md': BAKERY['orders/cakes.md'], 'menu.pdf': menu });
  await page.getByText('Updated 1 document. Removed 1 document. 2 documents are unchanged.').waitFor();
  await button(page, 'Undo').click();
  await collection(page, 'bakery').getByText('4 documents · 6 passages').waitFor();
  await button(page, 'Remove bakery').click();
  await button(page, 'Undo').click();
  await page.reload();
  await collection(page, 'bakery').getByText('4 documents · 6 passages').waitFor();
});

test("a server's embeddings are stored, also after Cancel, and only what has changed is embedded again", async ({ t, page, mock }) => {
  const notes = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`n${at}.txt`, `Note ${at}.`]));
  await connect(page, mock.url);
  await addFolder(t, page, 'notes', notes);
  await page.getByRole('combobox', { name: 'Embedding model' }).selectOption(`A model at ${mock.url}`);
  await textbox(page, 'Model name').fill('embedder');
  await page.getByText('40 passages to embed.').waitFor();
  await addFolder(t, page, 'notes', notes);
  await page.getByText('40 documents are unchanged.').waitFor();
  await page.getByText('40 passages to embed.').waitFor();
  let calls = 0;
  await page.route('**/v1/embeddings', (route) => ++calls === 2 || route.continue());
  await button(page, 'Embed').click();
  await eventually(() => assert.equal(calls, 2));
  await screenshot(page, 'documents-busy');
  await button(page, 'Cancel').click();
  await page.getByText('8 passages to embed.').waitFor();
  await button(page, 'Embed').click();
  await page.getByText('Every passage is embedded.').waitFor();
  assert.equal(Object.keys(await exportSetup(page)).filter((path) => path.includes('_index/')).length, 1);
  await page.reload();
  await addFolder(t, page, 'notes', { ...notes, 'n7.txt': 'Changed.' });
  await eventually(() => assert.deepEqual(mock.calls.map((call) => call.body.input.length), [32, 8, 1]));

  await page.getByText('Every passage is embedded.').waitFor();
  await page.route('**/v1/embeddings', (route) => route.fulfill({ status: 404, headers: { 'access-control-allow-origin': '*' }, body: 'no such model' }));
  await textbox(page, 'Model name').fill('embeder');
  await button(page, 'Embed').click();
  await page.getByRole('alert').waitFor();
  await textbox(page, 'Model name').fill('embedder');
  await page.reload();
  await page.getByText('Every passage is embedded.').waitFor();
});

test('a PDF and a Word file can be attached, and one that is too large is searched in each turn', async ({ page, mock }) => {
  await connect(page, mock.url);
  const attach = (files) => page.locator('.composer input[type=file]').setInputFiles(files);
  await attach([file('a.pdf', await pdf([['Dues rise.']])), file('b.docx', docx(['Ropes fray.'])), file('scan.pdf', await pdf([[]]))]);
  await page.getByRole('alert').getByText(/scan\.pdf: .*scanned/).waitFor();
  await ask(page, 'Read these.');
  assert.match(sent(mock.calls[0]), /<file name="a.pdf">\nDues rise\.\n<\/file>[^]*<file name="b.docx">\nRopes fray\./);

  await button(page, 'New chat').click();
  await messages(page).first().waitFor({ state: 'detached' });
  const entries = Array.from({ length: 4000 }, (_, at) => `Entry ${at} of the log tells of calm water and a light wind, as so many days before it did.`);
  await attach([file('log.txt', entries.with(1500, 'A whale surfaced.').with(3900, 'The anchor dragged.').join('\n\n'))]);
  mock.replies.push('Once.', 'It dragged.');
  for (const [question, found, other] of [['Any whale?', 'A whale surfaced.', 'anchor dragged'], ['And the anchor?', 'The anchor dragged.', 'whale surfaced']]) {
    const reply = await ask(page, question);
    await reply.getByText("log.txt is too large for the model's context, so it was searched").waitFor();
    assert.deepEqual([found, other].map((text) => sent(mock.calls.at(-1)).includes(text)), [true, false]);
  }
  await link(page, 'Documents').click();
  await page.getByText('Ask questions of your own documents').waitFor();
});
