// Versions of a message, a chat's options, and attached files.
import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, connect, eventually, link, messages, test, textbox } from './support/index.mjs';
import { file } from './support/setup.mjs';

const sent = (call) => call.body.messages.map(({ role, content }) => `${role}: ${content}`);

test('editing and regenerating make branches, with arrows between them', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push('Red', 'Warm', 'Blue', 'Seven');
  const reply = await ask(page, 'A colour');
  await ask(page, 'Why?');
  await button(reply, 'Regenerate').click();
  await reply.getByText('Blue').waitFor();
  await reply.getByText('2 / 2').waitFor();
  assert.equal(await messages(page).count(), 2);
  assert.deepEqual(sent(mock.calls[2]), ['user: A colour']);
  await button(reply, 'Regenerate').waitFor();

  await textbox(page, 'Message').press('ArrowUp');
  await textbox(page, 'Edited text').fill('A number');
  await checkAccessibility(page);
  await page.keyboard.press('Enter');
  await reply.getByText('Seven').waitFor();
  assert.deepEqual(sent(mock.calls[3]), ['user: A number']);

  await button(messages(page).first(), 'Previous version').click();
  await button(reply, 'Previous version').click();
  await messages(page).nth(3).getByText('Warm').waitFor();
  await page.reload();
  await messages(page).nth(3).getByText('Warm').waitFor();
  await reply.getByText('1 / 2').waitFor();
});

test('an edited reply is what the model is told next', async ({ page, mock }) => {
  await connect(page, mock.url);
  const reply = await ask(page, 'Hello');
  await button(reply, 'Edit').click();
  await textbox(page, 'Edited text').fill('Ahoy');
  await button(page, 'Save').click();
  await reply.getByText('2 / 2').waitFor();
  await ask(page, 'Next');
  assert.deepEqual(sent(mock.calls[1]), ['user: Hello', 'assistant: Ahoy', 'user: Next']);
});

test('a message is copied as written, and deleted after asking', { permissions: ['clipboard-read', 'clipboard-write'] }, async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push('Some *stress*', 'Anew');
  const reply = await ask(page, 'Hello');
  await button(reply, 'Copy').click();
  await eventually(async () => assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'Some *stress*'));

  await button(reply, 'Delete').click();
  await checkAccessibility(page);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await button(reply, 'Delete').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await button(page, 'Get a reply').waitFor();
  await page.reload();
  await button(page, 'Get a reply').click();
  await reply.getByText('Anew').waitFor();
});

test('the system prompt and the names are sent, and belong to one chat', async ({ page, mock }) => {
  await connect(page, mock.url);
  await button(page, 'Chat options').click();
  await textbox(page, 'System prompt').fill('Speak like a sailor.');
  await textbox(page, 'Your name').fill('Ada');
  await textbox(page, "The assistant's name").fill('Bram');
  await checkAccessibility(page);
  await page.reload();
  mock.replies.push('Bram: Ahoy');
  const reply = await ask(page, 'Hello');
  await reply.getByText('Ahoy', { exact: true }).waitFor();
  assert.equal(await reply.getByText('ignores').count(), 0);
  await ask(page, 'Where to?');
  assert.deepEqual(sent(mock.calls[1]), ['system: Speak like a sailor.', 'user: Ada: Hello', 'assistant: Bram: Ahoy', 'user: Ada: Where to?', 'assistant: Bram:']);

  await button(page, 'New chat').click();
  await ask(page, 'Plain');
  assert.deepEqual(sent(mock.calls[2]), ['user: Plain']);
});

test('a default system prompt starts later chats, until it is unticked', async ({ page, mock }) => {
  const isDefault = page.getByRole('checkbox', { name: 'Make it the default' });
  const askInNewChat = async (text) => {
    await button(page, 'New chat').click();
    await messages(page).first().waitFor({ state: 'detached' });
    await ask(page, text);
    return sent(mock.calls.at(-1));
  };
  await connect(page, mock.url);
  await button(page, 'Chat options').click();
  await textbox(page, 'System prompt').fill('Be brief.');
  await isDefault.check();
  await page.reload();
  for (const text of ['One', 'Two']) assert.deepEqual(await askInNewChat(text), ['system: Be brief.', `user: ${text}`]);
  await button(page, 'Chat options').click();
  await isDefault.uncheck();
  assert.deepEqual(await askInNewChat('Three'), ['user: Three']);
});

test('the running node is shown, and a workflow that ignores the system prompt says so', async ({ page, mock }) => {
  await connect(page, mock.url);
  const node = (title, prompt) => ({ title, type: 'Standard', endpointName: 'My model', preset: 'My model', systemPrompt: 'Fixed.', prompt });
  await link(page, 'Workflows').click();
  await page.getByLabel('Import files').setInputFiles(file('Deaf.json', JSON.stringify([node('Ponder', 'Think'), node('Speak', '{agent1Output}')])));
  await page.getByRole('main').getByText('Deaf').first().waitFor();
  await link(page, 'Chat').click();
  await page.getByRole('combobox', { name: 'Workflow' }).selectOption('Deaf');
  await button(page, 'Chat options').click();
  await textbox(page, 'System prompt').fill('Speak like a sailor.');

  const [first, second] = [mock.hold('Hidden notes'), mock.hold('Said aloud')];
  const asked = ask(page, 'Hello');
  await messages(page).getByText('Ponder…').waitFor();
  first.release();
  await messages(page).getByText('Speak…').waitFor();
  second.release();
  const reply = await asked;
  await reply.getByText("This workflow ignores the chat's system prompt").waitFor();
  assert.doesNotMatch(await reply.textContent(), /Hidden notes/);
});

test('text files go with a message, and other files are refused by name', async ({ page, mock }) => {
  await connect(page, mock.url);
  const choosing = page.waitForEvent('filechooser');
  await button(page, 'Attach files').click();
  await (await choosing).setFiles([file('notes.txt', '\uFEFFcafé\r\nthé'), file('spare.txt', Buffer.from('\uFEFFUTF-16', 'utf16le')), file('tool.exe', Uint8Array.of(0x4d, 0x5a, 0, 0xff))]);
  await page.getByRole('alert').getByText('tool.exe is not UTF-8 text').waitFor();
  await button(page, 'Remove spare.txt').click();
  await checkAccessibility(page);
  await page.reload();
  await button(page, 'notes.txt').waitFor();
  await ask(page, 'Translate');
  assert.deepEqual(sent(mock.calls[0]), ['user: <file name="notes.txt">\ncafé\nthé\n</file>\n\nTranslate']);
  await button(messages(page).first(), 'notes.txt').click();
  await page.getByRole('dialog').getByText('café').waitFor();
});

test('a dropped file is attached', async ({ page, mock }) => {
  await connect(page, mock.url);
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(['text'], 'dropped.md'));
    return data;
  });
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  await button(page, 'dropped.md').waitFor();
});
