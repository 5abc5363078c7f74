// Getting rows into a suite, and keeping them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workbook } from '../support/workbook.mjs';
import { ROOT, ask, button, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { chooseAction, openPlayground } from './support/playground.mjs';
import { chooseWorkflow, exportSetup } from './support/setup.mjs';
import { restore } from './support/store.mjs';
import { cell, importSheet, openComparison, paste, pickSheet, scored, select } from './support/suite.mjs';

const holds = (page, name, text) => eventually(async () => assert.equal(await textbox(page, name).inputValue(), text));
const dialog = (page) => page.getByRole('dialog');

test('rows come by file, drop or paste, and each time it shows what it understood', async ({ page }) => {
  await openComparison(page);
  await pickSheet(page, workbook({ Tests: [['March'], ['text', '__expected'], ['One', 'regex: (']], Notes: [['x']] }), 'tests.xlsx');
  for (const text of [/the message, and a variable/, /only “Tests” was read.*above the header: “March”/, /Row 1 cannot run/]) await dialog(page).getByText(text).waitFor();
  await button(page, 'Import').click();
  await holds(page, 'text, row 1', 'One');

  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(['text;tone\nTwo;dry'], 'more.csv'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  });
  await button(page, 'Add to my rows').click();
  await holds(page, 'tone, row 2', 'dry');

  const questions = Array.from({ length: 50 }, (_, at) => `Where is parcel ${at}, please?`).join('\n');
  await paste(textbox(page, 'text, row 1'), questions);
  await dialog(page).getByText('has 50 rows').waitFor();
  await button(page, 'Replace my rows').click();
  await holds(page, 'message, row 1', 'Where is parcel 0, please?');
  await button(page, 'Undo').last().click();
  await paste(textbox(page, 'text, row 2'), '\na\nb\nc');
  await button(page, 'Paste into the one cell').click();
  await page.reload();
  await holds(page, 'text, row 2', 'Two\na\nb\nc');

  await pickSheet(page, '%PDF-1.7\n\0\0', 'paper.csv');
  await dialog(page).getByRole('alert').getByText('paper.csv: this seems to be a PDF document').waitFor();
});

const TICKETS = 'Ticket ID,Customer Message,Right Team\n1001,Where is my parcel now,delivery\n1002,You charged me twice today,billing';

test('a column of ids is not taken for the message, and another can be picked', async ({ page }) => {
  await openComparison(page);
  await pickSheet(page, TICKETS);
  await dialog(page).getByText(/Customer Message\s+\(the message/).waitFor();
  await screenshot(page, 'suite-message-column');
  await select(page, "The user's message is in").selectOption('Right Team');
  await dialog(page).getByText(/Right Team\s+\(the message/).waitFor();
  await button(page, 'Import').click();
  await holds(page, 'Ticket ID, row 2', '1002');
  assert.match(await page.locator('.playground-table thead').first().innerText(), /Right Team\s+Ticket ID\s+Customer Message/);
});

test('a prompt that uses no column is warned of, and names with spaces work in Jinja2 and in checks', async ({ page }) => {
  await openComparison(page);
  await importSheet(page, TICKETS.replace('Team', 'Team,__expected').replace(/(delivery|billing)/g, '$1,not-contains: {{Right Team}}'));
  await textbox(page, 'System prompt').fill('');
  await textbox(page, 'Prompt').fill('Sort this.');
  const warning = page.getByText('A sends the same request for every row');
  await warning.waitFor();
  await screenshot(page, 'suite-unused-rows');
  await page.getByText('Jinja2', { exact: true }).click();
  await textbox(page, 'Prompt').fill('');
  await textbox(page, 'Prompt').pressSequentially('{{ Cust');
  await page.getByRole('option', { name: /Customer Message/ }).click();
  await warning.waitFor({ state: 'detached' });
  assert.equal(await textbox(page, 'Prompt').innerText(), "{{ 'Customer Message'|variable }}");
  await button(page, 'Run all').click();
  await scored(page, '2 of 2');
});

test('a saved variant is compared with its own earlier results, whatever its letter', async ({ page }) => {
  await openComparison(page);
  await importSheet(page, 'message,__expected\nOne,contains: good');
  await textbox(page, 'Prompt').fill('bad {message}');
  await button(page, 'Add a variant').click();
  await textbox(page, 'Prompt').fill('good {message}');
  await button(page, 'Run all').click();
  await scored(page, '0 of 1', '1 of 1');
  await button(page, 'Save').click();
  await textbox(dialog(page), 'Name').fill('Winner');
  await button(page, 'Create').click();
  await page.goto(`${page.url().split('#')[0]}#/workflows/Configs/Workflows/tabloom/Winner.json`);
  await button(page, 'Test this workflow').click();
  await button(page, 'Run all').click();
  await scored(page, '1 unchanged');
});

test('the text in Paste rows outlasts Esc and a reload', async ({ page }) => {
  await openComparison(page);
  await button(page, 'Paste rows').click();
  await dialog(page).getByRole('textbox').fill('message\tteam\nHi\tsales');
  await page.keyboard.press('Escape');
  await page.reload();
  await button(page, 'Paste rows').click();
  await button(page, 'Continue').click();
  await button(page, 'Import').click();
  await holds(page, 'team, row 1', 'sales');
});

test("a draft's sheet and runs go to its workflow, are exported with it, and follow its name", async ({ page }) => {
  await openComparison(page);
  await importSheet(page, 'message,__expected\nOne,contains: One');
  await button(page, 'Run all').click();
  await scored(page, '1 of 1');
  const sheets = async () => Object.keys(await exportSetup(page)).filter((path) => path.includes('Tests/'));
  assert.deepEqual(await sheets(), []);
  await link(page, 'Playground').click();
  await chooseAction(page, 'Save as a new workflow');
  await textbox(page, 'Name').fill('Mine');
  await button(page, 'Create').click();
  await page.getByText('These are the tests of Mine.').waitFor();

  await link(page, 'Mine').click();
  await button(page, 'Actions for this file').click();
  await button(page, 'Rename').click();
  await textbox(page, 'Name').fill('Ours');
  await button(dialog(page), 'Rename').click();
  await button(page, 'Test this workflow').click();
  await scored(page, '1 of 1');
  assert.deepEqual(await sheets(), ['Configs/Tests/tabloom/Ours.csv']);
});

test('Add to tests takes the conversation of a reply', async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, 'One');
  await ask(page, 'Two');
  await button(page, 'Add to tests').last().click();
  await page.getByText('Added as row 1 of the tests of Plain.').waitFor();
  await link(page, 'Workflows').click();
  await button(page, 'Edit Plain').click();
  await button(page, 'Test this workflow').click();
  await holds(page, 'message, row 1', 'Two');
  await button(page, 'Run all').click();
  await cell(page, 0).getByText('Echo: Two').waitFor();
  assert.deepEqual(mock.calls[2].body.messages, mock.calls[1].body.messages);
});

test('a link can carry the rows and the checks', async ({ page, newContext }) => {
  await openComparison(page);
  await importSheet(page, 'message,__expected\nOne,is-json\nTwo,is-json');
  await button(page, 'Share as a link').click();
  await page.getByRole('checkbox', { name: 'Add the rows and the checks' }).check();
  const visitor = await (await newContext()).newPage();
  await visitor.goto(await textbox(page, 'Link').inputValue());
  await holds(visitor, 'message, row 2', 'Two');
  await holds(visitor, 'Check 1', 'is-json');
});

test('the table and the checks of a released draft keep their meaning', async ({ page, mock }) => {
  const backup = JSON.parse(readFileSync(join(ROOT, 'tests/released/ca2f4ff/backup.json')));
  const draft = JSON.parse(backup.data.tables.misc['playground/draft']);
  draft.data.comparison = {
    models: [],
    columns: ['thing', 'expected'],
    rows: [{ thing: 'Snow', expected: 'SNOW' }, { expected: 'hail' }, { thing: '{{x', expected: '' }],
    checks: [{ kind: 'contains', text: 'praise {expected}' }, { kind: 'contains', text: '' }],
  };
  backup.data.tables = { misc: { 'playground/draft': JSON.stringify(draft) } };
  await connect(page, mock.url);
  await restore(page, backup);
  await page.reload();
  await openPlayground(page);
  await button(page, 'Compare').click();
  await holds(page, 'thing, row 2', 'rain');
  await button(page, 'Run all').click();
  for (const [row, texts] of [['Pass', 'Praise Snow'], ['Fail', 'Praise rain'], ['No checks', 'Praise {{x']].entries()) {
    for (const text of texts) await cell(page, row).getByText(text).first().waitFor();
  }
});

test('an edited sheet keeps its header, its checks and what Undo brings back', async ({ page }) => {
  await openComparison(page);
  await importSheet(page, 'What the customer wrote,team\nWhere is it?,delivery\nI paid twice.,billing');
  await button(page, '“team” is the right answer').click();
  await textbox(page, 'What the customer wrote, row 1').fill('H');
  await button(page, 'Remove the column team').click();
  await textbox(page, 'What the customer wrote, row 2').fill('Typed since');
  await button(page, 'Undo').last().click();
  await holds(page, 'team, row 1', 'delivery');
  await button(page, 'Remove row 1').click();
  await textbox(page, 'team, row 1').fill('returns');
  await button(page, 'Undo').last().click();
  await holds(page, 'What the customer wrote, row 1', 'H');
  await holds(page, 'What the customer wrote, row 2', 'Typed since');
  await holds(page, 'team, row 2', 'returns');

  await pickSheet(page, 'message,team\nHello,billing');
  await button(page, 'Replace my rows').click();
  await holds(page, 'message, row 1', 'Hello');
  await holds(page, 'Check 1', 'label: {{team}}');
});

test('a saved workflow sends what its rows sent', async ({ page, mock }) => {
  await connect(page, mock.url);
  await openComparison(page);
  await textbox(page, 'Prompt').fill('Sort: {message}');
  await importSheet(page, 'message\nWhere is it?');
  await button(page, 'Save').click();
  await button(page, 'Create').click();
  await link(page, 'Chat').click();
  await chooseWorkflow(page, 'Answer');
  await ask(page, 'I paid twice.');
  assert.equal(mock.calls.at(-1).body.messages.at(-1).content, 'Sort: I paid twice.');
});
