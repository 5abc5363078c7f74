// What is typed in a chat survives Esc, other screens, reloads and other tabs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { bringImage, drawImage, imagesSent, thumbnail } from './support/images.mjs';
import { ask, button, checkAccessibility, connect, eventually, link, messages, PHONE, ROOT, test, textbox } from './support/index.mjs';
import { backUp, backupOf, chooseAction, fillLocalStorage, listed, localRecords, openChat, restore, searchBox } from './support/store.mjs';
import { keysIn } from './support/tables.mjs';
import { closeTab, openTab } from './support/tabs.mjs';

const holds = (page, box, text) => eventually(async () => assert.equal(await textbox(page, box).inputValue(), text));
const typedKeys = async (page) => (await keysIn(page, 'misc')).filter((key) => key.startsWith('typed:'));
const sample = (name) => readFileSync(`${ROOT}/tests/formats/${name}.v1.json`, 'utf8');
const store = (page, key, text) => page.evaluate(([key, text]) => localStorage.setItem(`tabloom:${location.pathname}:${key}`, text), [key, text]);

async function editFirstMessage(page, mock, text) {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  await button(messages(page).first(), 'Edit').click();
  await textbox(page, 'Edited text').fill(text);
}

test("a message's editor keeps its text through Settings, Esc, a reload, Cancel and another tab", async ({ page, context, mock }) => {
  await editFirstMessage(page, mock, 'Hello again');
  const detours = {
    settings: async () => {
      await link(page, 'Settings').click();
      await page.getByLabel('Restore from a file').waitFor({ state: 'attached' });
      await openChat(page, 'Hello');
    },
    escape: async () => {
      await textbox(page, 'Edited text').press('Escape');
      await button(page, 'Resume').waitFor();
      await checkAccessibility(page);
      await button(page, 'Resume').click();
    },
    reload: () => page.reload(),
    cancel: async () => {
      await button(page, 'Cancel').click();
      await button(page, 'Undo').click();
    },
  };
  for (const detour of Object.values(detours)) {
    await detour();
    await holds(page, 'Edited text', 'Hello again');
  }

  const other = await openTab(context, page.url());
  await holds(other, 'Edited text', 'Hello again');
  await textbox(other, 'Edited text').fill('From the other tab');
  await button(other, 'Save and ask').click();
  await messages(page).getByText('Echo: From the other tab').waitFor();
  await page.reload();
  await button(page, 'Resume').click();
  await holds(page, 'Edited text', 'Hello again');
  await button(page, 'Save and ask').click();
  await messages(page).getByText('3 / 3').waitFor();
  assert.equal(await button(page, 'Resume').count(), 0);
});

test('the edit of a message that another tab deletes can go to the message box', async ({ page, context, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  const other = await openTab(context, page.url());
  await messages(other).nth(1).waitFor();
  await button(messages(page).last(), 'Edit').click();
  await textbox(page, 'Edited text').fill('My words');
  await button(messages(other).last(), 'Delete').click();
  await button(other.getByRole('dialog'), 'Delete').click();
  await button(page, 'Use my text').click();
  await holds(page, 'Message', 'My words');
});

for (const isNew of [false, true]) {
  test(`a draft in ${isNew ? 'a new' : 'an old'} chat survives another tab that changes and sends it`, async ({ page, context, mock }) => {
    await connect(page, mock.url);
    if (!isNew) await ask(page, 'Hello');
    const other = await openTab(context, page.url());
    const image = await drawImage(page);
    await textbox(page, 'Message').fill('Mine');
    await bringImage(page, image, 'mine.png');
    await holds(other, 'Message', 'Mine');
    // A draft is stored in two places, and a copy that is still on its way would bring the image back.
    await eventually(async () => assert.match((await typedKeys(other)).join(), /attachments/));
    await eventually(async () => assert.match(JSON.stringify(await localRecords(other, 'draft')), /images/));
    await other.reload();
    await button(other, 'Remove mine.png').click();
    await button(other, 'Dismiss').click();
    await ask(other, 'Theirs');
    assert.deepEqual(imagesSent(mock.calls.at(-1)), []);

    await page.reload();
    await holds(page, 'Message', 'Mine');
    await thumbnail(page, 'mine.png').waitFor();
    await button(page, 'Send').click();
    await eventually(() => assert.deepEqual(imagesSent(mock.calls.at(-1)), [image]));
  });
}

test('a draft that another tab typed over is searched and backed up, and outlasts its tab', async ({ page, context, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'Hello');
  const writer = await openTab(context, page.url());
  await textbox(writer, 'Message').fill('Zebra crossing');
  await holds(page, 'Message', 'Zebra crossing');
  await ask(page, 'Sent');
  await searchBox(writer).fill('zebra');
  await writer.locator('mark', { hasText: 'Zebra' }).waitFor();
  assert.equal(JSON.parse(await backUp(writer)).data.library.chats[0].draft.text, 'Zebra crossing');

  await ask(page, 'Sent again');
  await closeTab(writer);
  await holds(page, 'Message', 'Zebra crossing');
});

test("emptying the box does not bring in another tab's text", async ({ page, context, mock }) => {
  await connect(page, mock.url);
  const other = await openTab(context, page.url());
  await textbox(page, 'Message').fill('One');
  await holds(other, 'Message', 'One');
  await textbox(other, 'Message').fill('Two');
  await textbox(page, 'Message').fill('One more');
  const third = await openTab(context, page.url());
  await holds(third, 'Message', 'One more');
  await textbox(other, 'Message').fill('');
  await textbox(other, 'Message').pressSequentially('Hi');
  await holds(other, 'Message', 'Hi');
});

test("a new chat's options survive another tab's chat, and a reload with localStorage full", async ({ page, context, mock }) => {
  await connect(page, mock.url);
  const other = await openTab(context, page.url());
  await fillLocalStorage(page);
  const options = { 'System prompt': 'Be brief. '.repeat(100), 'Your name': 'Ada', "The assistant's name": 'Bram' };
  await button(page, 'Chat options').click();
  for (const [box, text] of Object.entries(options)) await textbox(page, box).fill(text);
  await ask(other, 'Hello');
  await page.reload();
  await button(page, 'Chat options').click();
  for (const [box, text] of Object.entries(options)) await holds(page, box, text);
});

test('stored samples of a draft, of options and of typed text open', async ({ page, mock }) => {
  await connect(page, mock.url);
  const header = JSON.parse(sample('header'));
  await store(page, 'chat:new:draft', sample('draft'));
  await store(page, 'preference:next-chat', JSON.stringify({ version: 1, data: JSON.stringify(header) }));
  await page.reload();
  await holds(page, 'Message', JSON.parse(sample('draft')).data.text);
  await button(page, 'Chat options').click();
  await holds(page, 'System prompt', header.data.systemPrompt);
  await holds(page, 'Your name', header.data.speakers.user);
  await textbox(page, 'System prompt').fill('');

  // The sample as it is has been replaced, so only its copy shows.
  const replaced = JSON.parse(sample('typed'));
  const { place, writer } = replaced.data;
  const shown = { version: 1, data: { ...replaced.data, writer: '0000000000000001', replacedAt: undefined } };
  const misc = { [`typed:${place}/${writer}`]: sample('typed'), [`typed:${place}/${shown.data.writer}`]: JSON.stringify(shown) };
  await restore(page, { version: 1, data: { library: { chats: [] }, tables: { misc } } });
  await button(page, 'New chat').click();
  await button(page, 'Chat options').click();
  await holds(page, 'System prompt', 'Answer in rhyme.');
  await textbox(page, 'System prompt').fill('');
  await holds(page, 'System prompt', '');
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('a removed image comes back by Undo, and one that is gone stops the message', async ({ page, mock }) => {
  await connect(page, mock.url);
  const [red, blue] = await Promise.all(['red', 'blue'].map((colour) => drawImage(page, { colour })));
  await bringImage(page, red, 'red.png');
  await bringImage(page, blue, 'blue.png');
  await thumbnail(page, 'blue.png').waitFor();
  await button(page, 'Remove red.png').click();
  await button(page, 'Undo').click();
  await ask(page, 'Look');
  assert.deepEqual(imagesSent(mock.calls[0]), [red, blue]);

  const backup = backupOf([['Other', 'Chat']]);
  backup.data.library.chats[0].draft = { text: 'See', images: ['0000000000000001'] };
  await restore(page, backup);
  await openChat(page, 'Other');
  await button(page, 'Send').click();
  await page.getByRole('alert').getByText('An attached image is not stored here').waitFor();
  assert.equal(mock.calls.length, 1);
});

test('a chat that is deleted for good takes its typed text with it', async ({ page, mock }) => {
  await page.clock.install();
  await editFirstMessage(page, mock, 'A private edit');
  await textbox(page, 'Message').fill('A private draft');
  await eventually(async () => assert.equal((await typedKeys(page)).length, 2));
  await chooseAction(page, 'Hello', 'Delete');
  await listed(page, []);
  assert.doesNotMatch(await backUp(page), /private/);
  await page.clock.fastForward(60_000);
  await eventually(async () => assert.deepEqual(await typedKeys(page), []));
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage])), /private/);
});

test('on a touch keyboard Enter starts a line, and the button sends', PHONE, async ({ page, mock }) => {
  await connect(page, mock.url);
  await textbox(page, 'Message').pressSequentially('One\nTwo');
  await button(page, 'Send').tap();
  await messages(page).getByText('Echo: One').waitFor();
  await button(messages(page).first(), 'Edit').tap();
  await textbox(page, 'Edited text').press('Control+End');
  await textbox(page, 'Edited text').pressSequentially('\nThree');
  await button(page, 'Save and ask').tap();
  await eventually(() => assert.deepEqual(mock.calls.map(({ body }) => body.messages.at(-1).content), ['One\nTwo', 'One\nTwo\nThree']));
});
