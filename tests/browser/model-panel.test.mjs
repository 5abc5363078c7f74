import assert from 'node:assert/strict';
import { alertWith, openAi, tryAddress } from './support/connecting.mjs';
import { DARK, PHONE, ask, button, checkAccessibility, connect, link, screenshot, test, textbox } from './support/index.mjs';

const openPanel = (page) => page.getByRole('button', { name: /^Model: / }).click();
const number = (page, name) => page.getByRole('spinbutton', { name });

async function setNumbers(page, numbers) {
  await openPanel(page);
  for (const [name, value] of Object.entries(numbers)) await number(page, name).fill(value);
}

test('a typed number is kept on Esc and on Back, in every field', async ({ page, mock }) => {
  await connect(page, mock.url);
  await link(page, 'Settings').click();
  await link(page, 'Chat').click();
  const numbers = { Temperature: '0.9', 'Top P': '0.05', 'Top K': '40', 'Min P': '0.1', 'Presence penalty': '-1.5', Seed: '7', 'Context size': '9000', 'Reply limit': '300' };
  for (const [at, [name, value]] of Object.entries(numbers).entries()) {
    await openPanel(page);
    await number(page, name).selectText();
    await page.keyboard.type(value);
    if (at % 2 === 0) {
      await page.keyboard.press('Escape');
    } else {
      await page.goBack();
      await textbox(page, 'Server address').waitFor();
      await page.goForward();
    }
  }
  await ask(page, 'Hello');
  const { temperature, top_p, top_k, seed } = mock.calls[0].body;
  assert.deepEqual([temperature, top_p, top_k, seed], [0.9, 0.05, 40, 7]);
  await openPanel(page);
  for (const [name, value] of Object.entries(numbers)) assert.equal(await number(page, name).inputValue(), value, name);
});

test('a number outside its range names the range, and leaves the earlier value in force', async ({ page, mock }) => {
  await connect(page, mock.url);
  await setNumbers(page, { Temperature: '0.5' });
  await page.keyboard.press('Escape');
  const cases = [
    ['Temperature', '7', 'Temperature must be a number from 0 to 5.'],
    ['Top P', '15', 'Top P must be a number from 0 to 1.'],
    ['Top K', '2.5', 'Top K must be a whole number from 0 to 1000000.'],
  ];
  for (const [name, typed, rule] of cases) {
    await openPanel(page);
    await number(page, name).selectText();
    await page.keyboard.type(typed);
    await alertWith(page, rule);
    await page.mouse.click(400, 400);
    await page.getByText(`${rule} It is not changed.`).waitFor();
  }
  await openPanel(page);
  assert.equal(await number(page, 'Temperature').inputValue(), '7');
  await checkAccessibility(page);
  await screenshot(page, 'model-panel-refused');
  await page.keyboard.press('Escape');
  await ask(page, 'Hello');
  const { temperature, top_p, top_k } = mock.calls[0].body;
  assert.deepEqual([temperature, top_p, top_k], [0.5, undefined, undefined]);
});

test('a reply limit gives way to the history, and says so', DARK, async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'My name is Ada.');
  for (const [numbers, limit] of [[{ 'Reply limit': '32768' }, 24576], [{ 'Reply limit': '4096', 'Context size': '4096' }, 3072]]) {
    await setNumbers(page, numbers);
    await page.getByText(`Replies are limited to ${limit} tokens.`).waitFor();
    await screenshot(page, 'model-panel-limit');
    await page.keyboard.press('Escape');
    await ask(page, 'Who am I?');
    const { messages, max_tokens, n_predict } = mock.calls.at(-1).body;
    assert.deepEqual([messages[0].content, max_tokens ?? n_predict], ['My name is Ada.', limit]);
  }
});

test('what was typed for a server outlasts Refresh, and entering its address again', async ({ page, listen }) => {
  const state = { seen: [], models: { data: ['first', 'second'].map((id) => ({ id, context_length: 32768 })) } };
  const { url } = await listen(openAi(state));
  await connect(page, url);
  const numbers = { 'Context size': '6000', Temperature: '0.3' };
  const pickers = {
    second: () => page.getByRole('combobox', { name: 'Model' }).selectOption('second'),
    unlisted: () => textbox(page, 'Model name').fill('unlisted').then(() => page.keyboard.press('Enter')),
  };
  for (const [model, pick] of Object.entries(pickers)) {
    await openPanel(page);
    await pick();
    for (const [name, value] of Object.entries(numbers)) await number(page, name).fill(value);
    await page.getByRole('button', { name: 'Refresh the models' }).click();
    await page.getByText(`has ${model === 'second' ? 2 : 3} models.`).waitFor();
    await page.keyboard.press('Escape');
    await link(page, 'Settings').click();
    await tryAddress(page, `${url}/v1`);
    await page.getByText(`Your model is now ${model}.`).waitFor();
    await link(page, 'Chat').click();
    await button(page, `Model: ${model}`).click();
    for (const [name, value] of Object.entries(numbers)) assert.equal(await number(page, name).inputValue(), value, name);
    await page.keyboard.press('Escape');
  }
});

test("a phone shows the whole of the model's name", PHONE, async ({ page, listen }) => {
  const id = 'smollm2:135m-instruct-q4_K_M';
  await connect(page, (await listen(openAi({ models: { data: [{ id }] } }))).url);
  await page.getByRole('combobox', { name: 'Workflow' }).selectOption({ label: 'Think then answer' });
  const name = button(page, `Model: ${id}`).getByText(id);
  await screenshot(page, 'model-name-phone');
  assert.equal(await name.evaluate((it) => it.scrollWidth - it.clientWidth), 0);
  const { x, width } = await name.boundingBox();
  assert.ok(x + width <= PHONE.viewport.width);
});
