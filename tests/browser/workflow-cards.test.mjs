import assert from 'node:assert/strict';
import { HOME } from './support/editor.mjs';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { chooseWorkflow, file, hasNoBadge, importFiles, reportRow, zip } from './support/setup.mjs';

const node = (prompt) => ({ endpointName: 'My model', preset: 'My model', prompt });
const picker = (page) => page.getByRole('combobox', { name: 'Workflow' });
const cards = (page) => page.locator('.workflow-card:visible');
const editorOpens = (page, name) => page.waitForURL((url) => url.hash.replaceAll('+', ' ') === `#/workflows/${HOME}/${name}.json`);
const counts = (locator, count) => eventually(async () => assert.equal(await locator.count(), count));

for (const [name, options] of Object.entries({ desktop: {}, phone: { ...PHONE, ...DARK } })) {
  test(`Workflows opens on described cards, on a ${name}`, options, async ({ page, mock, site }) => {
    await connect(page, mock.url);
    await page.goto(`${site.url}#/workflows`);
    const card = reportRow(page, 'Think then answer');
    await card.getByText('private notes').waitFor();
    assert.equal(await page.getByRole('main').locator('.badge').count(), 0);
    for (const control of [button(page, 'New'), page.getByLabel('Import files'), button(page, 'Publish'), card]) {
      const { y, height } = await control.boundingBox();
      assert(y + height < page.viewportSize().height);
    }
    await checkAccessibility(page);
    await screenshot(page, `cards-${name}`);

    await button(page, 'New').click();
    await checkAccessibility(page);
    await screenshot(page, `new-workflow-${name}`);
    await page.keyboard.press('Escape');

    await card.click();
    await editorOpens(page, 'Think then answer');
    await page.goBack();
    await button(page, 'Chat with Think then answer').click();
    await page.locator(`#${await picker(page).getAttribute('aria-describedby')}`).getByText('private notes').waitFor();
    await screenshot(page, `picker-${name}`);
  });
}

test('New makes a workflow by keyboard, and refuses a name that is taken', async ({ page }) => {
  await link(page, 'Workflows').click();
  await button(page, 'New').press('Enter');
  await textbox(page, 'Name').fill('Plain');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('exists').waitFor();
  await textbox(page, 'Name').fill('Planner');
  await page.keyboard.press('Escape');
  await page.reload();
  await button(page, 'New').press('Enter');
  assert.equal(await textbox(page, 'Name').inputValue(), 'Planner');
  for (const key of ['Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await editorOpens(page, 'Planner');
  await link(page, 'Workflows').click();
  await reportRow(page, 'Planner').getByText('Plans the reply').waitFor();
});

test('each recipe answers as it comes', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, zip({ 'Configs/Workflows/tabloom/Other.json': [node('')], 'Documents/hours.md': 'The shop opens at nine.' }));
  const cases = [
    { recipe: 'Blank', name: 'Untitled', replies: ['Hello.'], reply: 'Hello.' },
    { recipe: 'Steps in a row', replies: ['A plan', 'Planned.'], reply: 'Planned.', lastSent: /A plan/ },
    { recipe: 'Sort and branch', replies: ['Billing.', 'Sorted.'], reply: 'Sorted.', lastSent: /help with billing/ },
    { recipe: 'Revise until good', replies: ['First.', 'Too short', 'Second.', 'Approved'], reply: 'Second.' },
    { recipe: 'Answer from documents', replies: ['At nine.'], reply: 'At nine.', lastSent: /<passages>/ },
  ];
  for (const { recipe, name = recipe, replies, reply, lastSent = /shop/ } of cases) {
    await link(page, 'Workflows').click();
    await button(page, 'New').click();
    await page.getByRole('radio', { name: recipe }).check();
    await button(page, 'Create').click();
    await editorOpens(page, name);
    await chooseWorkflow(page, name);
    mock.replies.push(...replies);
    await (await ask(page, 'When does the shop open?')).getByText(reply).waitFor();
    assert.deepEqual(mock.replies, []);
    assert.match(JSON.stringify(mock.calls.at(-1).body), lastSent);
  }
});

test('a workflow that needs inputs is not offered, and a chat on it goes on', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, file('Helper.json', [node('Alone')]));
  await button(page, 'Chat with Helper').click();
  await ask(page, 'One');
  await importFiles(page, file('Helper.json', { description: '<b>Bold</b>', nodes: [node('Given {agent1Input}')] }));
  await button(page, 'Replace').click();
  await reportRow(page, 'Helper').getByText('<b>Bold</b>').waitFor();
  assert.equal(await button(page, 'Chat with Helper').count(), 0);

  await link(page, 'Chat').click();
  assert.equal(await picker(page).inputValue(), 'Helper');
  assert.match(await (await ask(page, 'Two')).innerText(), /Given/);
  await chooseWorkflow(page, 'Plain');
  await counts(picker(page).getByRole('option', { name: 'Helper' }), 0);
});

test('many workflows are searched, and only those with a problem have a badge', DARK, async ({ page, mock }) => {
  await connect(page, mock.url);
  const many = Array.from({ length: 120 }, (_, at) => [`Flow_${at}`, { description: at % 3 ? `Answers on topic${at}.` : undefined, nodes: [node('Hi')] }]);
  const others = { Broken: [{ type: 'Unknown' }], Elsewhere: [{ endpointName: 'Big', preset: 'Big' }], Summarize: [node('{agent1Input}')] };
  await importFiles(page, [...many, ...Object.entries(others)].map(([name, json]) => file(`${name}.json`, json)));
  await reportRow(page, 'Broken').getByText('Has errors').waitFor();
  await reportRow(page, 'Elsewhere').getByText('Needs a model').waitFor();
  await hasNoBadge(page, 'Flow_1');
  await screenshot(page, 'cards-many');
  const first = await cards(page).count();
  await button(page, 'Show all 122').click();
  await counts(cards(page), first + 122 - 24);

  const search = page.getByRole('searchbox', { name: 'Find a workflow' });
  await search.fill('TOPIC97 flow');
  await counts(cards(page), 1);
  await search.fill('nothing like it');
  await page.getByText('No workflow has these words').waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'cards-none');
});
