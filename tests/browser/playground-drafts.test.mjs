// The playground loses nothing that was typed, and a save writes only what it showed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, button, checkAccessibility, connect, DARK, eventually, PHONE, ROOT, screenshot, test, textbox } from './support/index.mjs';
import { HOME, choose, heading, openPath } from './support/editor.mjs';
import { chooseAction, drafts, openDraft, openPlayground, pasteNode, previewTexts, unfold } from './support/playground.mjs';
import { chooseWorkflow } from './support/setup.mjs';
import { chatThrough, item, node, savedFile } from './support/steps.mjs';
import { backupOf, restore } from './support/store.mjs';
import { addCheck } from './support/suite.mjs';

const lastText = (page, text) => eventually(async () => assert.equal((await previewTexts(page)).at(-1), text));
const changes = (page) => page.getByRole('region', { name: 'Changes' });
const fateOf = (page, name) => page.getByRole('combobox', { name: `What becomes of ${name}` });

test('two tabs that edit one draft keep both edits', async ({ page, context, site }) => {
  const other = await context.newPage();
  await other.goto(site.url);
  await Promise.all([page, other].map(openPlayground));
  await Promise.all([textbox(page, 'Prompt').fill('Mine: {persona}'), textbox(other, 'persona').fill('a cat')]);
  await lastText(other, 'Mine: a cat');
  await page.reload();
  await lastText(page, 'Mine: a cat');

  await pasteNode(other, { prompt: 'Another draft' });
  await lastText(other, 'Another draft');
  await page.reload();
  await lastText(page, 'Mine: a cat');
});

test('an edited draft stays in the list while steps are opened, and its removal has Undo', async ({ page, mock }) => {
  await chatThrough(page, mock, { Flow: [node('Plan', 'Plan it'), node('Answer', 'Answer it')] });
  await ask(page, 'Hi');
  const chat = page.url();
  await openPlayground(page);
  await textbox(page, 'Prompt').fill('First draft');
  for (const title of ['Plan', 'Answer', 'Plan']) {
    await page.goto(chat);
    await button(page, 'Steps').click();
    await item(page, title).click();
    await button(page, 'Open in the playground').click();
    await lastText(page, `${title} it`);
    if (title === 'Answer') await textbox(page, 'Prompt').fill('Second draft');
  }
  await page.reload();
  await openDraft(page, 'Second draft');
  await lastText(page, 'Second draft');
  await button(page, 'Drafts').click();
  assert.equal(await drafts(page).count(), 2);
  await checkAccessibility(page);
  await screenshot(page, 'playground-drafts');
  await drafts(page).first().getByRole('button', { name: 'Remove the draft' }).click();
  await lastText(page, 'First draft');
  await button(page, 'Undo').click();
  await lastText(page, 'Second draft');
});

test('the two drafts of format 1 are in the list, and so are those of a backup', async ({ page }) => {
  const current = readFileSync(join(ROOT, 'tests/formats/playground-draft.v1.json'), 'utf8');
  const backup = backupOf([]);
  backup.data.tables = { misc: { 'playground/draft': current, 'playground/previous': current.replace('Welcome', 'Farewell') } };
  await restore(page, backup);
  await openPlayground(page);
  await textbox(page, 'Prompt').getByText('Welcome').waitFor();
  await openDraft(page, 'Farewell');
  await textbox(page, 'Prompt').getByText('Farewell').waitFor();

  // Every browser's first draft has the same key.
  backup.data.tables.misc['playground/draft'] = current.replace('Welcome', 'From elsewhere');
  await restore(page, backup);
  await openPlayground(page);
  await openDraft(page, 'From elsewhere');
  await openDraft(page, 'Welcome');
});

test('each removal from a draft has Undo', async ({ page }) => {
  await openPlayground(page);
  await button(page, 'Add a variant').click();
  await textbox(page, 'Prompt').fill('Variant text');
  await unfold(page, 'Conversation');
  await button(page, 'Compare').click();
  await button(page, 'Add a column').click();
  await button(page, 'persona').click();
  await textbox(page, 'persona, row 1').fill('Cell text');
  await addCheck(page, 'equals');
  await textbox(page, 'Check 1').fill('Check text');
  const texts = () => page.getByRole('main').getByRole('textbox').evaluateAll((boxes) => boxes.map((it) => it.value ?? it.innerText));
  const before = await texts();
  for (const removal of ['Remove this variant', 'Remove row 1', 'Remove the column persona', 'Remove check 1', 'Remove 2', 'Remove persona']) {
    await button(page, removal).click();
    await eventually(async () => assert.notDeepEqual(await texts(), before, removal));
    await button(page, 'Undo').click();
    await eventually(async () => assert.deepEqual(await texts(), before, removal));
  }
});

test('the dialogs and the name of a new variable keep their text', async ({ page }) => {
  await openPlayground(page);
  const boxes = [
    ["The node's JSON", () => button(page, 'Paste a node').click()],
    ['Name', () => button(page, 'Save').click()],
    ['Name of a new variable', () => {}],
  ];
  for (const [name, open] of boxes) {
    await open();
    await textbox(page, name).fill('Half typed');
    await page.keyboard.press('Escape');
    await page.reload();
    await open();
    assert.equal(await textbox(page, name).inputValue(), 'Half typed');
    await page.keyboard.press('Escape');
  }
});

test('Save to workflow shows its change, writes no trial value or stand-in, and has Undo', async ({ page, mock }) => {
  const flow = { tone: 'dry', nodes: [node('Plan', 'Plan'), node('Answer', 'Old {tone}')] };
  await chatThrough(page, mock, { Flow: flow });
  await button(await ask(page, 'Hi'), 'Steps').click();
  await button(page, 'Open in the playground').click();
  await textbox(page, 'tone').fill('only a trial');
  await textbox(page, 'Prompt').fill('New {tone} {topic} {agent1Output}');
  await button(page, 'Add topic as a variable').click();
  const save = async () => {
    await button(page, 'Save to workflow').click();
    await changes(page).getByRole('insertion').getByText('New').waitFor();
    await page.getByRole('dialog').getByText('no variable named "topic"').waitFor();
    await checkAccessibility(page);
    await screenshot(page, 'playground-save');
    await button(page, 'Save').click();
  };
  await save();
  await button(page, 'Undo').click();
  await save();
  flow.nodes[1].prompt = 'New {tone} {topic} {agent1Output}';
  assert.deepEqual(JSON.parse(await savedFile(page, 'Flow.json')), flow);
});

const MAPPED = [
  ['a stand-in', { prompt: 'Fix: {text}' }],
  ['an earlier output in Jinja2', { prompt: 'Fix: {{ agent1Output | trim }}', jinja2: true }],
];
for (const [what, pasted] of MAPPED) {
  test(`in a new workflow ${what} gets the user's message, after a second save too`, async ({ page, mock }) => {
    await connect(page, mock.url);
    await openPlayground(page);
    await pasteNode(page, { title: 'Fixer', ...pasted });
    await chooseAction(page, 'Save as a new workflow');
    await button(page, 'Create').click();
    await textbox(page, 'Prompt').fill(`Please ${pasted.prompt}`);
    await button(page, 'Save to workflow').click();
    await button(page, 'Save').click();
    await chooseWorkflow(page, 'Fixer');
    assert.match(await (await ask(page, 'teh cat')).innerText(), /Echo: Please Fix: teh cat/);
  });
}

test('an input with a value can be mapped, and a broken template is not saved', { ...PHONE, ...DARK }, async ({ page, site }) => {
  await page.goto(`${site.url}#/playground`);
  await pasteNode(page, { prompt: '{% if text %}', jinja2: true });
  await screenshot(page, 'playground-phone');
  await button(page, 'Save').click();
  await button(page, 'Create').click();
  await page.getByRole('dialog').getByRole('alert').getByText('Nothing was saved').waitFor();
  await button(page, 'Cancel').click();

  await chooseAction(page, 'Start from the sample');
  await button(page, 'Save').click();
  await changes(page).getByText('a patient baking teacher').waitFor();
  await screenshot(page, 'playground-save-phone');
  await fateOf(page, 'persona').selectOption("Use the user's message");
  await changes(page).getByText('You are {chat_user_prompt_last_one}').waitFor();
  assert.doesNotMatch(await changes(page).innerText(), /baking teacher|A beginner/);
});

test('a draft follows its workflow to a new name', async ({ page, mock }) => {
  await chatThrough(page, mock, { Flow: [node('Answer', 'Old')] });
  await button(await ask(page, 'Hi'), 'Steps').click();
  await button(page, 'Open in the playground').click();
  await textbox(page, 'Prompt').fill('New');
  await openPath(page, `${HOME}/Flow.json`);
  await choose(page, 'this file', 'Rename');
  await textbox(page, 'Name').fill('Stream');
  await button(page.getByRole('dialog'), 'Rename').click();
  await heading(page, 'Stream');
  await openPlayground(page);
  await button(page, 'Save to workflow').click();
  await button(page, 'Save').click();
  assert.deepEqual(JSON.parse(await savedFile(page, 'Stream.json')), [node('Answer', 'New')]);
});
