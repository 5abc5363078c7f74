// A form speaks in people's words, and no field needs JSON.
import assert from 'node:assert/strict';
import { DARK, PHONE, button, checkAccessibility, connect, eventually, screenshot, test, textbox } from './support/index.mjs';
import { HOME, field, heading, openPath, shows } from './support/editor.mjs';
import { exportSetup, file } from './support/setup.mjs';

const PATH = `${HOME}/Mine.json`;
const ask = (title, prompt, more) => ({ title, endpointName: 'My model', prompt, ...more });
const saved = async (page, path = PATH) => JSON.parse((await exportSetup(page))[path]);
const chips = (box, labels) => eventually(async () => assert.deepEqual(await box.locator('.code-chip').allTextContents(), labels));
const isFocused = (box) => eventually(async () => assert.ok(await box.evaluate((it) => it === document.activeElement)));
const options = (page) => page.getByRole('listbox').getByRole('option');

/** Opens a workflow, whose first node's form is shown. */
async function edit(page, workflow) {
  await openPath(page, '');
  await page.getByLabel('Import files').setInputFiles(file('Mine.json', workflow));
  await button(page, 'Edit Mine').click();
}

async function addRow(page, title, number, name) {
  await button(page, `Add to ${title}`).click();
  await isFocused(textbox(page, `Name of row ${number} of ${title}`));
  await page.keyboard.type(name);
}

async function changeType(page, title, type) {
  await page.getByRole('button', { name: `Type of ${title}:` }).click();
  await button(page, type).click();
}

test('the prompt comes first, and a model is a choice that may also be a variable', async ({ page, mock }) => {
  await connect(page, mock.url);
  await edit(page, { model: 'My model', nodes: [ask('Answer', '')] });
  await textbox(page, 'Prompt prompt').getByText('leave this empty to send the latest messages').waitFor();
  const labels = await page.locator('.form-label label').allTextContents();
  assert.deepEqual(labels.slice(0, 4), ['Prompt prompt', 'System prompt systemPrompt', 'Title title', 'Model endpointName']);

  const choice = page.getByRole('combobox', { name: 'Model endpointName' });
  assert.equal(await choice.locator(':checked').textContent(), 'My model (mock-model)');
  await choice.selectOption('Type a name or a variable…');
  await isFocused(textbox(page, 'Model endpointName'));
  await textbox(page, 'Model endpointName').fill('{model}');
  await button(page, 'Reset Title').click();
  await page.getByText('Reset Title.').waitFor();
  assert.deepEqual((await saved(page)).nodes, [{ endpointName: '{model}', prompt: '' }]);
});

test('variables are offered by meaning, show as chips, and are saved by name', async ({ page }) => {
  await edit(page, [ask('Answer', '')]);
  const prompt = field(page, 'prompt');
  await prompt.pressSequentially('Say {');
  await options(page).first().getByText("The user's message").waitFor();
  await prompt.pressSequentially('question');
  await eventually(async () => assert.equal(await options(page).count(), 1));
  await options(page).first().click();
  await prompt.pressSequentially(' {{chat_system_prompt}} {nobody} on ');
  await button(page, 'Insert a variable in Prompt prompt').press('Enter');
  await options(page).first().waitFor();
  await page.keyboard.type('date');
  await options(page).first().getByText("Today's date", { exact: true }).click();
  await chips(prompt, ["The user's message", "Today's date"]);
  await shows(prompt.locator('.cm-lintRange'), 'nobody');

  const text = 'Say {chat_user_prompt_last_one} {{chat_system_prompt}} {nobody} on ';
  await page.keyboard.press('Backspace');
  await shows(prompt, text);
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Control+c');
  await field(page, 'title').press('Control+a');
  await page.keyboard.press('Control+v');
  assert.deepEqual(await saved(page), [ask(text, text)]);
});

test('Jinja2 has them after two braces', async ({ page }) => {
  await edit(page, [ask('Answer', '', { jinja2: true })]);
  const prompt = field(page, 'prompt');
  await prompt.pressSequentially('{{');
  await options(page).getByText('The conversation', { exact: true }).click();
  await prompt.pressSequentially(' {{ messages | len');
  await options(page).getByText('length').click();
  await prompt.pressSequentially(' }}');
  await button(page, 'Insert a variable in Prompt prompt').click();
  await options(page).first().click();
  await chips(prompt, ['The conversation', "The user's message"]);
  await shows(prompt, '{{ chat_user_prompt_without_system }} {{ messages | length }}{{ chat_user_prompt_last_one }}');
});

test('a chip follows the title of its step, and a change from outside leaves the cursor', async ({ page }) => {
  await edit(page, { note: 'It is {agent1Output}, I think', nodes: [ask('Classify', 'Sort'), ask('Answer', '{note}')] });
  const [note, openSettings] = [field(page, 'note'), (tab) => button(tab, 'Description and variables').click()];
  await openSettings(page);
  await chips(note, ['Output of Classify']);
  await button(page, 'Classify').click();
  await field(page, 'title').fill('Sort');
  await openSettings(page);
  await chips(note, ['Output of Sort']);

  await note.press('End');
  const other = await page.context().newPage();
  await other.goto(page.url());
  await openSettings(other);
  await field(other, 'note').press('Home');
  await other.keyboard.insertText('Well. ');
  await shows(note, 'Well. It is {agent1Output}, I think');
  await page.keyboard.insertText('!');
  await shows(note, 'Well. It is {agent1Output}, I think!');
});

test('routes are rows, and a workflow that is missing is created at its field', async ({ page }) => {
  await edit(page, [{ type: 'ConditionalCustomWorkflow', conditionalKey: 'a' }]);
  await addRow(page, 'Workflows', 1, 'bill');
  await button(page, 'Pick Workflows bill').click();
  await button(page, 'Plain').click();
  await addRow(page, 'Workflows', 2, 'bill');
  await page.getByText('Another row has this name').waitFor();
  await page.keyboard.type('ing');
  await textbox(page, 'Workflows conditionalWorkflows billing').fill('Refunds');
  await button(page, 'Create the workflow Refunds').click();
  await isFocused(button(page, 'Open the workflow Refunds'));

  await button(page, 'Remove Workflows bill').click();
  await page.getByText('Removed bill from Workflows.').waitFor();
  await button(page, 'Undo').click();
  await page.getByRole('button', { name: 'More fields' }).click();
  await addRow(page, 'Replaced prompts', 1, 'billing');
  await field(page, 'promptOverride', 'Replaced prompts routeOverrides billing Its prompt').fill('Be kind');
  await button(page, 'Open the workflow Refunds').click();
  await heading(page, 'Refunds');
  const [node] = await saved(page);
  assert.deepEqual(Object.entries(node.conditionalWorkflows), [['bill', 'Plain'], ['billing', 'Refunds']]);
  assert.deepEqual(node.routeOverrides, { billing: { promptOverride: 'Be kind' } });
});

test('a variable takes any type, and a new name', async ({ page }) => {
  await edit(page, { people: '', pin: 'tk-1234', nodes: [ask('Answer', 'Hi')] });
  await button(page, 'Description and variables').click();
  await changeType(page, 'people', 'List');
  await button(page, 'Add to people').click();
  await changeType(page, 'people 1', 'Group');
  for (const [at, [name, typed]] of Object.entries({ name: 'Ada', age: '36.5', known: 'true' }).entries()) {
    await addRow(page, 'people 1', at + 1, name);
    await textbox(page, `people 1 ${name}`).pressSequentially(typed);
  }
  await changeType(page, 'people 1 age', 'Text');

  await page.locator('[data-field=pin]').getByRole('checkbox', { name: 'Secret' }).check();
  await button(page, 'Rename pin').click();
  await textbox(page, 'New name for pin').fill('people');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('The name people is taken.').waitFor();
  await textbox(page, 'New name for pin').fill('code');
  await page.keyboard.press('Enter');
  await shows(field(page, 'code'), 'tk-1234');
  const workflow = await saved(page);
  assert.deepEqual(workflow.people, [{ name: 'Ada', age: '36.5', known: true }]);
  assert.doesNotMatch(JSON.stringify(workflow), /pin|tk-1234/);
});

test('a file that is only looked at keeps its bytes, however long, deep or wrong its values are', async ({ page }) => {
  const deep = `${'['.repeat(100)}1${']'.repeat(100)}`;
  const text = `{"long":${JSON.stringify(Array(5000).fill(1))},\t"deep":${deep}, "n": 1.50, "nodes":[{"type":"WebFetch","url":"http://127.0.0.1/","headers":["x"]}]}`;
  await edit(page, text);
  await field(page, '1', 'Headers headers').focus();
  await button(page, 'Description and variables').click();
  await button(page, 'Show more (4950)').click();
  await textbox(page, 'long 100').focus();
  await button(page, 'Show more (1)').click();
  await field(page, 'n').press('Tab');
  assert.equal((await exportSetup(page))[PATH].toString(), text);
});

for (const [look, settings] of Object.entries({ light: {}, dark: DARK, phone: PHONE })) {
  test(`the forms are accessible: ${look}`, settings, async ({ page, mock }) => {
    const inspect = async (name, control) => {
      await control.scrollIntoViewIfNeeded();
      await checkAccessibility(page);
      assert.equal(await page.locator('.form-entry').evaluateAll((rows) => rows.filter((it) => it.scrollWidth > it.clientWidth).length), 0);
      await screenshot(page, `form-${name}-${look}`);
    };
    const routes = { conditionalWorkflows: { billing: 'Plain', other: 'Missing' }, routeOverrides: { billing: { promptOverride: '{chat_user_prompt_last_one}' } } };
    await connect(page, mock.url);
    await edit(page, { people: [{ name: 'Ada', age: 36, known: true }], nodes: [{ type: 'ConditionalCustomWorkflow', conditionalKey: '{chat_user_prompt_last_one}', ...routes }] });
    await page.locator('.step-card').click();
    await inspect('routes', button(page, 'Create the workflow Missing'));
    await button(page, 'Change the kind').press('Escape');
    await button(page, 'Description and variables').click();
    await inspect('variables', button(page, 'Add to people'));
    await openPath(page, `${HOME}/Think+then+answer.json`);
    await button(page, 'Think').click();
    await field(page, 'prompt').press('Control+End');
    await page.keyboard.type(' {');
    await inspect('prompt', options(page).first());
    await openPath(page, 'Configs/ApiTypes/OllamaApiChat.json');
    await inspect('api-type', field(page, 'style', 'Structured replies structuredOutput Wrapping'));
  });
}
