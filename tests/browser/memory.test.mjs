// Memory in the page: how it is kept, and whose it is.
import assert from 'node:assert/strict';
import { ask, button, connect, eventually, link, test } from './support/index.mjs';
import { Model, card, filler, openPane, pane } from './support/memory.mjs';
import { chooseWorkflow, exportSetup, file, importFiles } from './support/setup.mjs';
import { backUp, chooseAction, localRecords, restore } from './support/store.mjs';
import { keysIn } from './support/tables.mjs';

const FACT = 'My cat is Miso.';

async function start(page, mock, workflow) {
  await connect(page, mock.url);
  await chooseWorkflow(page, workflow);
  return new Model(mock);
}

test('a fact from the first of 60 turns reaches the last prompt through the summary, across a reload', { timeout: 900_000 }, async ({ page, mock }) => {
  const model = await start(page, mock, 'Long chat');
  await model.say(page, FACT, ...filler(2, 58));
  await page.reload();
  const prompt = await model.say(page, ...filler(59, 60));

  assert.match(prompt, /<summary>\nMy cat is Miso\.\n<\/summary>/);
  assert.equal(prompt.split(FACT).length, 2);
  assert.equal(model.asked.notes.filter((text) => text.includes(FACT)).length, 1);
});

test('a pass does not hold up the next message, and one that a closed tab cuts short leaves nothing', async ({ page, context, mock }) => {
  const model = await start(page, mock, 'Long chat');
  const held = model.hold('notes', { chunks: ['Half a ', 'note.'] });
  await model.say(page, FACT, ...filler(2, 5));
  held.release(1);
  await held.arrived;
  await model.say(page, 'Still there?');

  const other = await context.newPage();
  await other.goto(page.url());
  await page.close();
  await openPane(other);
  await pane(other).getByText('Nothing is remembered yet').waitFor();
  await model.say(other, 'And now?');
  await card(other, 'Summary').getByText(FACT).waitFor();
  assert.deepEqual(await card(other, 'Notes').locator('.memory-text').allTextContents(), [FACT]);
});

test("a second tab waits for the first one's pass, does not repeat it, and shows its result", async ({ page, context, mock }) => {
  const model = await start(page, mock, 'Long chat');
  const held = model.hold('notes', FACT);
  await model.say(page, FACT, ...filler(2, 5));
  await held.arrived;

  const other = await context.newPage();
  await other.goto(page.url());
  await openPane(other);
  await model.say(other, 'From the second tab');
  const memoryLocks = () => other.evaluate(async () => Object.values(await navigator.locks.query()).map((locks) => locks.filter(({ name }) => name.includes(':memory:')).length));
  await eventually(async () => assert.ok((await memoryLocks()).every((count) => count > 0), 'one tab holds a lock, and one waits'));
  held.release();
  await card(other, 'Summary').getByText(FACT).waitFor();
  await eventually(async () => assert.deepEqual(await memoryLocks(), [0, 0]));
  assert.deepEqual([model.asked.notes.length, model.asked.summary.length], [1, 1]);
});

test("a new chat carries on another's memory only when asked to, and so does a restored one", async ({ page, mock, site, newContext }) => {
  const model = await start(page, mock, 'Recall by search');
  await openPane(page);
  await model.say(page, FACT, ...filler(2, 3));
  await card(page, 'Memory 1').waitFor();

  await button(page, 'Carry on in a fresh chat').click();
  await page.getByText(`Carries on the memory of “${FACT}”`).waitFor();
  await button(page, 'Start afresh').click();
  assert.doesNotMatch(await model.say(page, 'A stranger asks about the cat'), /Miso/);

  await button(page, 'New chat').click();
  await page.getByLabel('Carry on the memory of').selectOption({ label: FACT });
  assert.match(await model.say(page, 'What do I call my cat?'), /Miso/);
  await pane(page).getByText(`Shared with “${FACT}”`).waitFor();
  await card(page, 'Memory 1').getByText('From another chat or branch').waitFor();

  const elsewhere = await (await newContext()).newPage();
  await elsewhere.goto(site.url);
  await restore(elsewhere, await backUp(page));
  await link(elsewhere, FACT).click();
  await openPane(elsewhere);
  await card(elsewhere, 'Memory 1').getByText(FACT).waitFor();
});

test('a typed tag names the memory, which goes with the last chat that has it', async ({ page, mock }) => {
  await page.clock.install();
  const model = await start(page, mock, 'Recall by search');
  const tag = '[DiscussionId]pets & me[/DiscussionId] ';
  await openPane(page);
  await model.say(page, tag + FACT, ...filler(2, 3));
  await card(page, 'Memory 1').waitFor();
  await pane(page).getByText('A tag names this memory: pets & me.').waitFor();
  await button(page, 'New chat').click();
  await pane(page).getByText('Nothing is remembered yet').waitFor();
  assert.match(await model.say(page, `${tag}And the cat?`), /Miso/);

  const purge = async (title) => {
    const id = (await link(page, title).getAttribute('href')).split('/').at(-1);
    await chooseAction(page, title, 'Delete');
    await link(page, title).waitFor({ state: 'detached' });
    await page.clock.fastForward(20_000);
    await eventually(async () => assert.deepEqual(await localRecords(page, `:${id}`), {}));
    return keysIn(page, 'memories');
  };
  assert.notDeepEqual(await purge(FACT), []);
  await card(page, 'Memory 1').waitFor();
  assert.deepEqual(await purge('And the cat?'), []);
});

test('a pass ends when its chat is deleted, so that it stores nothing afterwards', async ({ page, mock }) => {
  const model = await start(page, mock, 'Long chat');
  const held = model.hold('notes', 'A note.');
  await model.say(page, FACT, ...filler(2, 5));
  await held.arrived;
  await chooseAction(page, FACT, 'Delete');
  assert.equal((await held.closed).aborted, true);
});

test('a file that a node saves is part of the setup, and outlasts a reload', async ({ page, mock }) => {
  await connect(page, mock.url);
  const diary = [
    { type: 'SaveCustomFile', filepath: 'notes/diary.txt', mode: 'append', content: '{chat_user_prompt_last_one};' },
    { type: 'GetCustomFile', filepath: 'notes/diary.txt' },
  ];
  await importFiles(page, file('Diary.json', diary));
  await chooseWorkflow(page, 'Diary');
  await ask(page, 'One');
  await page.reload();
  await page.getByText('One;').waitFor();
  await (await ask(page, 'Two')).getByText('One;Two;').waitFor();
  assert.equal(String((await exportSetup(page))['notes/diary.txt']), 'One;Two;');
});
