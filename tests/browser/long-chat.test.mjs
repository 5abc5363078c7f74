// Reading a chat that is longer than the window.
import assert from 'node:assert/strict';
import { button, connect, eventually, messages, send, test, textbox } from './support/index.mjs';
import { heavyChat } from './support/heavy-chat.mjs';
import { backupOf, chatList, restore, searchBox } from './support/store.mjs';

const viewport = (page) => page.locator('.viewport');
const distanceToEnd = (page) => viewport(page).evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight);
const isAtEnd = (page) => eventually(async () => assert.ok((await distanceToEnd(page)) <= 1));
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);
const paragraphs = (from, to) => Array.from({ length: to - from }, (_, n) => `Paragraph ${from + n}.\n\n`).join('');

async function scrollUp(page, pixels) {
  await viewport(page).hover();
  await page.mouse.wheel(0, -pixels);
  await button(page, 'Go to the end').waitFor();
  await eventually(async () => assert.ok((await distanceToEnd(page)) >= pixels - 1));
}

test('the view follows a reply until the reader scrolls up, and then stays put, also when it ends', async ({ page, mock }) => {
  await connect(page, mock.url);
  const held = mock.hold({ chunks: [paragraphs(0, 60), paragraphs(60, 120), paragraphs(120, 180)] });
  const paragraph = (n) => messages(page).getByText(`Paragraph ${n}.`);
  await send(page, 'Go on.');
  held.release(1);
  await paragraph(59).waitFor();
  await isAtEnd(page);

  await scrollUp(page, 600);
  const top = await topOf(paragraph(35));
  held.release(1);
  await paragraph(119).waitFor({ state: 'attached' });
  assert.equal(await topOf(paragraph(35)), top);
  held.release();
  await button(page, 'Send').waitFor();
  await paragraph(179).waitFor({ state: 'attached' });
  assert.equal(await topOf(paragraph(35)), top);

  await button(page, 'Go to the end').click();
  await isAtEnd(page);
});

test('of 1,000 messages with code only the end is drawn, and typing, scrolling and Stop work during a fast reply', async ({ page, mock }) => {
  await connect(page, mock.url);
  await restore(page, backupOf([heavyChat()]));
  await chatList(page).getByRole('link').click();
  await messages(page).getByText('Message 999.').waitFor();
  await isAtEnd(page);
  assert.ok((await messages(page).count()) < 100);

  const held = mock.hold({ chunks: Array.from({ length: 2001 }, (_, n) => `word${n} `) });
  await send(page, 'Go on.');
  await held.arrived;
  held.release(2000);
  await textbox(page, 'Message').pressSequentially('Typed meanwhile');
  await messages(page).last().getByText('word1999').waitFor();
  await scrollUp(page, 600);
  await button(page, 'Stop').click();
  assert.equal((await held.closed).aborted, true);
  assert.equal(await textbox(page, 'Message').inputValue(), 'Typed meanwhile');

  await viewport(page).evaluate((it) => it.scrollTo(0, 0));
  await messages(page).getByText('Message 994.').waitFor();
  await eventually(async () => assert.ok(Math.abs(await topOf(messages(page).getByText('Message 995.'))) < 200, 'the message that was first stays in view'));
});

test('a new reply lets go of all but the last 200 messages', async ({ page, mock }) => {
  await connect(page, mock.url);
  await restore(page, backupOf([heavyChat()]));
  await chatList(page).getByRole('link').click();
  while ((await messages(page).count()) <= 200) await button(page, 'Show earlier messages').dispatchEvent('click');

  mock.replies.push('Done.');
  await send(page, 'Go on.');
  await messages(page).getByText('Done.').waitFor();
  await eventually(async () => assert.equal(await messages(page).count(), 200));
});

test('a search hit opens its chat at the message that was found', async ({ page, mock }) => {
  await connect(page, mock.url);
  await restore(page, backupOf([Array.from({ length: 300 }, (_, n) => `Message ${n}.`)]));
  for (const text of ['Message 101.', 'Message 250.']) {
    await searchBox(page).fill(text);
    await chatList(page).getByText(text).waitFor();
    await chatList(page).getByRole('link').click();
    await eventually(async () => assert.equal(await topOf(messages(page).filter({ hasText: text })), await topOf(viewport(page))));
    await button(page, 'Go to the end').waitFor();
  }
});
