// Sending, streaming, and the ways in which a reply can end.
import assert from 'node:assert/strict';
import { ask, button, checkAccessibility, connect, eventually, link, messages, send, test, textbox } from './support/index.mjs';
import { openChat } from './support/store.mjs';

const sent = (call) => call.body.messages.map(({ role, content }) => `${role}: ${content}`);
const frame = (data) => `data: ${JSON.stringify(data)}\n\n`;

test('a reply streams in, and a reload returns to the chat', async ({ page, mock }) => {
  await connect(page, mock.url);
  await checkAccessibility(page);
  const held = mock.hold({ chunks: ['Good ', '**morning**'] });
  await page.clock.setFixedTime('2030-01-01T09:00:00Z');
  await textbox(page, 'Message').pressSequentially('One');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('two\n');

  const reply = messages(page).nth(1);
  held.release(1);
  await reply.getByText('Good').waitFor();
  await reply.getByText('Reply…').waitFor();
  await checkAccessibility(page);
  await page.clock.setFixedTime('2030-01-01T09:00:02Z');
  held.release();
  await reply.getByText('7 tokens · 3.5 tokens/s · Plain').waitFor();
  assert.deepEqual(sent(mock.calls[0]), ['user: One\ntwo']);
  assert.equal(await textbox(page, 'Message').inputValue(), '');
  await checkAccessibility(page);

  await page.reload();
  await reply.locator('strong').getByText('morning').waitFor();
  await ask(page, 'Again');
  assert.deepEqual(sent(mock.calls[1]), ['user: One\ntwo', 'assistant: Good **morning**', 'user: Again']);
});

test('a sample starts a chat', async ({ page, mock }) => {
  await connect(page, mock.url);
  await page.getByRole('button', { name: 'Why is the sky blue' }).click();
  await messages(page).nth(1).getByText('Echo: Why is the sky blue').waitFor();
});

test('an error in the stream keeps the part before it, and Retry makes another version', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push({ frames: [frame({ choices: [{ delta: { content: 'Part' } }] }), frame({ error: { message: 'The GPU fell over' } })] }, 'Whole');
  const reply = await ask(page, 'Hello');
  await reply.getByRole('alert').getByText('The GPU fell over').waitFor();
  await reply.getByText('Part', { exact: true }).waitFor();
  await reply.getByText('Incomplete').waitFor();
  await checkAccessibility(page);

  await button(reply, 'Retry').click();
  await reply.getByText('Whole').waitFor();
  assert.deepEqual(sent(mock.calls[1]), ['user: Hello']);
  await button(reply, 'Previous version').click();
  await reply.getByText('Part', { exact: true }).waitFor();
});

test('a refused request keeps the message, and Retry answers in its place', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push({ status: 400 }, 'Fine now');
  const reply = await ask(page, 'Keep me');
  await reply.getByRole('alert').getByText('The mock answered 400').waitFor();
  await page.reload();
  await messages(page).first().getByText('Keep me').waitFor();
  await button(reply, 'Retry').click();
  await reply.getByText('Fine now').waitFor();
  assert.equal(await page.getByRole('alert').count(), 0);
  assert.equal(await button(reply, 'Previous version').count(), 0);
});

test('a chat that outgrows the context gets the remedy', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push({ status: 400, body: { error: { message: 'request (7290 tokens) exceeds the available context size (4096 tokens)' } } });
  await (await ask(page, 'Hello')).getByRole('alert').getByText('lower Context size').waitFor();
});

for (const [kind, script, pieces] of [
  ['separate reasoning', { reasoning: 'Count the legs', chunks: ['Eight.'] }, 0],
  ['a think block', { chunks: ['<thi', 'nk>Count the legs', '</think>\n\nEight.'] }, 2],
]) {
  test(`${kind} is folded, live, and never sent back`, async ({ page, mock }) => {
    await connect(page, mock.url);
    const held = mock.hold(script);
    await send(page, 'Spider?');
    held.release(pieces);
    const reply = messages(page).nth(1);
    const thought = reply.getByText('Count the legs');
    await thought.waitFor({ state: 'attached' });
    assert.equal(await thought.isVisible(), false);
    await reply.getByText('Reasoning').click();
    await thought.waitFor();
    held.release();
    await button(reply, 'Regenerate').waitFor();
    assert.ok(await thought.isVisible(), 'it stays open when the reply ends');
    await ask(page, 'Ant?');
    assert.deepEqual(sent(mock.calls[1]), ['user: Spider?', 'assistant: Eight.', 'user: Ant?']);
  });
}

for (const [way, stop] of [
  ['Stop', (page) => button(page, 'Stop').click()],
  ['Esc', (page) => page.keyboard.press('Escape')],
]) {
  test(`${way} aborts the request, and the text so far survives a reload`, async ({ page, mock }) => {
    await connect(page, mock.url);
    const held = mock.hold({ chunks: ['one ', 'two ', 'three', ' four'] });
    await send(page, 'Count');
    held.release(3);
    const reply = messages(page).nth(1);
    await reply.getByText('one two three').waitFor();
    await stop(page);
    assert.equal((await held.closed).aborted, true);
    await button(page, 'Send').waitFor();
    await page.reload();
    await reply.getByText('one two three', { exact: true }).waitFor();
    await reply.getByText('You stopped it').waitFor();
  });
}

test('a reply that the token limit cut off says so, and can be continued', async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push({ text: 'Once upon', finish: 'length' }, ' a time');
  const reply = await ask(page, 'A story');
  await reply.getByText('token limit').waitFor();
  await button(reply, 'Continue').click();
  await reply.getByText('Once upon a time', { exact: true }).waitFor();
  await reply.getByText('14 tokens').waitFor();
  assert.deepEqual(sent(mock.calls[1]).slice(0, 2), ['user: A story', 'assistant: Once upon']);
  assert.equal(await messages(page).count(), 2);
  assert.equal(await reply.getByText('token limit').count(), 0);
});

test('a reply finishes in its own chat while another is open', async ({ page, mock }) => {
  await connect(page, mock.url);
  const held = mock.hold({ chunks: ['Slow ', 'answer'] });
  await send(page, 'First');
  held.release(1);
  await messages(page).getByText('Slow').waitFor();
  await button(page, 'New chat').click();
  await (await ask(page, 'Second')).getByText('Echo: Second').waitFor();
  await link(page, 'Settings').click();
  held.release();
  assert.equal((await held.closed).aborted, false);

  await link(page, 'Chat').click();
  await messages(page).getByText('Echo: Second').waitFor();
  assert.equal(await messages(page).count(), 2);
  await openChat(page, 'First');
  await messages(page).nth(1).getByText('Slow answer').waitFor();
});

test('Enter sends nothing while it confirms an IME word, while the box is blank, or during a reply', async ({ page, mock }) => {
  await connect(page, mock.url);
  const box = textbox(page, 'Message');
  await box.fill('  ');
  await box.press('Enter');
  await box.fill('にほん');
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await box.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  assert.equal(await box.inputValue(), 'にほん');

  const held = mock.hold('Hai');
  await box.press('Enter');
  await held.arrived;
  await box.fill('Next');
  await box.press('Enter');
  held.release();
  await button(page, 'Regenerate').waitFor();
  assert.equal(await box.inputValue(), 'Next');

  await button(messages(page).first(), 'Edit').click();
  await textbox(page, 'Edited text').dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await button(page, 'Cancel').click();
  assert.deepEqual(mock.calls.map(sent), [['user: にほん']]);
});

test('each chat has its own draft, which survives a reload', async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  const box = textbox(page, 'Message');
  const holds = (text) => eventually(async () => assert.equal(await box.inputValue(), text));
  await box.fill('For the old chat');
  await button(page, 'New chat').click();
  await holds('');
  await box.fill('For the new chat');
  await page.reload();
  await holds('For the new chat');
  await openChat(page, 'Hello');
  await holds('For the old chat');
});

test('an address that names no stored chat says so, and a message starts a new one', async ({ page, mock, site }) => {
  await connect(page, mock.url);
  await page.goto(`${site.url}#/chat/00000000000000ff`);
  await page.getByText('This chat is not here').waitFor();
  await (await ask(page, 'Hello')).getByText('Echo: Hello').waitFor();
});
