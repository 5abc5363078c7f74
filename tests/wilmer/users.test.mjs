// Two of the users that WilmerAI ships, tried as someone new would.
import assert from 'node:assert/strict';
import { bringImage, drawImage, imagesSent } from '../browser/support/images.mjs';
import { ask, button, connect, test, textbox } from '../browser/support/index.mjs';
import { card, openPane } from '../browser/support/memory.mjs';
import { chooseWorkflow, importFiles, useMyModelForAll, zip } from '../browser/support/setup.mjs';
import { shipped } from './support.mjs';

async function becomeUser(page, mock, user, files = shipped()) {
  await connect(page, mock.url);
  await importFiles(page, zip(files));
  await page.getByRole('combobox', { name: 'User' }).selectOption(user);
  await useMyModelForAll(page);
}

test('_simple_router_no_memory routes two questions two ways, and a pasted image reaches the request', async ({ page, mock, listen }) => {
  const wiki = await listen((_, response) => {
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end(JSON.stringify([{ title: 'Tides', text: 'The moon pulls the sea.' }]));
  });
  const [user, files] = ['_simple_router_no_memory', shipped()];
  const path = `Configs/Users/${user}.json`;
  files[path] = { ...JSON.parse(files[path]), offlineWikiApiPort: Number(new URL(wiki.url).port) };
  await becomeUser(page, mock, user, files);
  await chooseWorkflow(page, user);

  const image = await drawImage(page);
  mock.replies.push('They show a picture.', 'GENERAL', 'It is teal.');
  await bringImage(page, image);
  assert.match(await (await ask(page, 'Which colour is this?')).innerText(), /It is teal/);
  assert.deepEqual(mock.calls.map(imagesSent), [[], [], [image]]);

  mock.replies.push('They ask for a fact.', 'WIKI', ...Array(20).fill('Tides'));
  await Promise.all([ask(page, 'What causes tides?'), button(page, 'Allow').click()]);
  assert.equal(await page.getByRole('alert').count(), 0);
  assert.match(JSON.stringify(mock.calls.slice(5)), /The moon pulls the sea/);
});

test('_example_assistant_with_vector_memory uses the written personas, and comes to show a memory', async ({ page, mock }) => {
  const user = '_example_assistant_with_vector_memory';
  await becomeUser(page, mock, user);
  for (const persona of ['user', 'assistant']) {
    await page.getByRole('button', { name: new RegExp(`^Write .*${persona}-persona.txt`) }).click();
    await textbox(page, 'Text of the file').fill(`The ${persona} keeps bees.`);
    await button(page.getByRole('dialog'), 'Save').click();
  }
  await chooseWorkflow(page, user);
  await openPane(page);

  const memory = [{ title: 'Hives', summary: 'There are three hives.', entities: ['hives'], key_phrases: [] }];
  const answer = (body) => (body.messages[0].content.includes('array of json objects') ? JSON.stringify(memory) : `hives; ${mock.calls.length}`);
  mock.replies.push(...Array(100).fill(answer));
  for (let turn = 1; turn <= 7; turn++) await ask(page, `Tell me about hives, part ${turn}.`);

  await card(page, 'Hives').getByText('There are three hives.').waitFor();
  await card(page, 'State document').waitFor();
  const lastTurn = JSON.stringify(mock.calls.slice(-5));
  for (const text of ['The user keeps bees.', 'The assistant keeps bees.', 'There are three hives.']) assert.ok(lastTurn.includes(text), text);
});
