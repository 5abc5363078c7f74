// Each chat's own model, versions by other models, and assistants.
import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, connect, DARK, eventually, link, messages, PHONE, screenshot, test, textbox } from './support/index.mjs';

const sent = (mock) => [mock.calls.at(-1).body.model, mock.calls.at(-1).body.temperature];
const modelButton = (page) => page.getByRole('button', { name: /^Model: / });

async function connectTwo({ page, mock }) {
  mock.models.splice(0, 1, ...['small', 'large'].map((id) => ({ ...mock.models[0], id })));
  await connect(page, mock.url);
  return mock;
}

async function pick(page, model, temperature) {
  await modelButton(page).click();
  await page.getByRole('combobox', { name: 'Model' }).selectOption(model);
  await page.getByRole('spinbutton', { name: 'Temperature' }).fill(temperature);
  await page.keyboard.press('Escape');
}

test('each chat keeps its model and samplers, in two tabs and after a reload', async (given) => {
  const [{ page, context }, mock] = [given, await connectTwo(given)];
  await pick(page, 'small', '0.2');
  await ask(page, 'First');
  const other = await context.newPage();
  await other.goto(page.url());
  await button(page, 'New chat').click();
  await ask(page, 'Second');
  await pick(page, 'large', '0.9');

  await ask(other, 'Again');
  assert.deepEqual(sent(mock), ['small', 0.2]);
  await page.reload();
  await button(page, 'Model: large').waitFor();
  await ask(page, 'Again');
  assert.deepEqual(sent(mock), ['large', 0.9]);

  await link(page, 'First').click();
  await button(page, 'Model: small').click();
  const temperature = page.getByRole('spinbutton', { name: 'Temperature' });
  assert.equal(await temperature.inputValue(), '0.2');
  await link(other, 'Second').click();
  await ask(other, 'Meanwhile');
  await temperature.fill('0.4');
  await page.keyboard.press('Escape');
  await ask(page, 'Warmer');
  assert.deepEqual(sent(mock), ['small', 0.4]);
  await page.getByRole('searchbox', { name: 'Search' }).fill('large');
  await button(page, 'large Model').click();
  await ask(page, 'Once more');
  assert.deepEqual(sent(mock), ['large', 0.4]);
});

for (const [name, options] of Object.entries({ desktop: {}, phone: { ...PHONE, ...DARK } })) {
  test(`another model gives another version, and they are read side by side: ${name}`, options, async (given) => {
    const [{ page }, mock] = [given, await connectTwo(given)];
    mock.replies.push('A **short** answer.', `A long answer.\n\n${'It goes on for a while. '.repeat(150)}`);
    await ask(page, 'Why?');
    await button(page, 'Ask another model').click();
    await button(page, 'large').click();
    await messages(page).getByText('A long answer.').waitFor();
    assert.equal(sent(mock)[0], 'large');
    await button(page, 'Read side by side').click();
    const first = page.getByRole('region', { name: 'Version 1' });
    await first.getByText('Plain · small').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `versions-${name}`);
    await button(first, 'Go on with this').click();
    await messages(page).getByText('1 / 2').waitFor();
    await button(page, 'Model: small').waitFor();
  });
}

test('options are saved as an assistant, which a slash picks', async (given) => {
  const [{ page }, mock] = [given, await connectTwo(given)];
  const prompt = 'Answer as JSON, like {"a": {b}}.';
  await pick(page, 'large', '0.3');
  await button(page, 'Chat options').click();
  await textbox(page, 'System prompt').fill(prompt);
  await button(page, 'Save as an assistant').click();
  const dialog = page.getByRole('dialog');
  await textbox(dialog, 'Name').fill('Plain');
  await button(dialog, 'Save').click();
  await dialog.getByText('exists. Choose another name.').waitFor();
  await textbox(dialog, 'Name').fill('Clerk');
  await screenshot(page, 'assistant-save');
  await button(dialog, 'Save').click();
  await textbox(page, 'System prompt').fill('');
  await pick(page, 'small', '1');

  await textbox(page, 'Message').fill('/');
  await page.getByRole('option', { name: /^Clerk/, selected: true }).waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'assistant-slash');
  for (const key of ['ArrowDown', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await eventually(async () => assert.equal(await textbox(page, 'Message').inputValue(), ''));
  await ask(page, 'Hello');
  assert.deepEqual([sent(mock), mock.calls.at(-1).body.messages[0].content], [['large', 0.3], prompt]);
  await link(page, 'large').waitFor();
  assert.equal(await button(page, 'Ask another model').count(), 0);

  await textbox(page, 'Message').fill('/clerk Any post?');
  await page.getByRole('listbox').getByRole('option', { name: /^Clerk/, selected: true }).waitFor();
  await page.keyboard.press('Enter');
  await eventually(async () => assert.equal(await textbox(page, 'Message').inputValue(), 'Any post?'));

  await textbox(page, 'Message').fill('/think');
  await page.getByRole('listbox').waitFor();
  for (const key of ['Escape', 'Enter']) await page.keyboard.press(key);
  await messages(page).getByText('Echo: /think').waitFor();
  await link(page, 'Workflows').click();
  await page.getByText('Clerk', { exact: true }).first().waitFor();
  assert.equal(await button(page, 'Use my model for all').count(), 0);
});
