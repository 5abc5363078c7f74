// Running a suite in the page, and reading its results.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { region } from './support/editor.mjs';
import { DARK, PHONE, ROOT, button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { previewTexts, unfold } from './support/playground.mjs';
import { downloadFrom, exportSetup, file, importFiles } from './support/setup.mjs';
import { addCheck, cell, importSheet, lines, openComparison, pickSheet, results, runAction, scored, scores, select } from './support/suite.mjs';
import { openTab } from './support/tabs.mjs';

const example = (name) => readFileSync(join(ROOT, 'examples/triage', name), 'utf8');
const lastText = (body) => body.messages.at(-1).content;
const numbered = (count) => `message,__expected\n${Array.from({ length: count }, (_, at) => `m${at + 1},icontains: echo\n`).join('')}`;
const node = (title, prompt) => ({ title, endpointName: 'My model', preset: 'My model', prompt });

async function compareEchoes(page, mock, sheet) {
  await connect(page, mock.url);
  await openComparison(page);
  await textbox(page, 'Prompt').fill('{message}');
  await importSheet(page, sheet);
}

/** Opens the tests with the workflow's last node as the draft. */
async function testWorkflow(page, name, workflow) {
  await importFiles(page, file(`${name}.json`, workflow));
  await button(page, `Edit ${name}`).click();
  await region(page, 'Picture').getByRole('button', { name: workflow.at(-1).title, exact: true }).click();
  await button(page, 'Test this workflow').click();
}

/** Asked for one word, it gets all but two of the example's tickets right. Otherwise it hedges on every second. */
function triage(body) {
  const tickets = example('tickets.csv').trim().split('\n').slice(1);
  const at = tickets.findIndex((line) => line.includes(lastText(body).split('\n').at(-1)));
  const team = tickets[at].split(',').at(-1);
  if (lastText(body).includes('one word')) return at === 5 || at === 11 ? 'returns' : team;
  return at % 2 ? 'That could be for billing or for delivery, depending on the order.' : `The ${team} team should get this.`;
}

for (const [name, options] of [['light', {}], ['dark', DARK], ['phone', PHONE]]) {
  test(`from a sheet to the better prompt and its failing rows: ${name}`, { ...options, open: false }, async ({ page, site, startMock }) => {
    const mock = await startMock({ fallback: triage });
    await page.goto(site.url);
    await connect(page, mock.url);
    await page.goto(`${site.url}#/playground`);
    await textbox(page, 'Prompt').fill('Which team: billing, delivery or returns?\n\n{message}');
    await button(page, 'Add a variant').click();
    await textbox(page, 'Prompt').fill('Answer with one word: billing, delivery or returns.\n\n{message}');
    await button(page, 'Compare').click();
    await results(page).getByText('A run makes about 2 calls.').waitFor();
    await screenshot(page, `suite-empty-${name}`);
    await pickSheet(page, example('tickets.csv'), 'tickets.csv');
    await page.getByRole('dialog').getByText('tickets.csv has 24 rows.').waitFor();
    await screenshot(page, `suite-import-${name}`);
    await button(page, 'Import').click();
    await button(page, '“team” is the right answer').click();
    await results(page).getByText('A run makes about 48 calls.').waitFor();
    await page.getByText('there is no variable named').waitFor({ state: 'hidden' });
    await screenshot(page, `suite-sheet-${name}`);
    await button(page, 'Run all').click();
    await scored(page, '12 of 24', '22 of 24');
    await results(page).getByText('B is better: it does better than A on 10 rows, and worse on 0 (p = 0.002).').waitFor();
    await screenshot(page, `suite-results-${name}`);
    await button(page, 'Failures of B: 2').click();
    await eventually(async () => assert.deepEqual(await lines(page).locator('.suite-number').allTextContents(), ['6', '12']));

    await unfold(page, 'Labels');
    await page.getByRole('region', { name: 'Labels of B' }).getByRole('row', { name: 'returns 80% 100% 8' }).waitFor();
    await checkAccessibility(page);
    assert.ok(await page.locator('.screen-body').evaluate((body) => body.scrollWidth <= body.clientWidth));
    await screenshot(page, `suite-labels-${name}`);
    await cell(page, 0, 1).click();
    await page.getByRole('dialog').getByText('It names returns.').waitFor();
    await page.getByRole('region', { name: 'Steps' }).getByText('Answer with one word').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `suite-cell-${name}`);
  });
}

test('a run resumes after Stop and after a reload, and another tab sees it', async ({ page, context, site, mock }) => {
  await compareEchoes(page, mock, numbered(12));
  const holdAfter = (answers) => {
    mock.replies.splice(0, Infinity, ...Array(answers).fill('Echo'));
    for (let held = 0; held < 4; held++) mock.hold({ chunks: ['never'] });
  };
  holdAfter(3);
  await button(page, 'Run all').click();
  await results(page).getByText('3 of 12 results').waitFor();
  await screenshot(page, 'suite-busy');
  await button(page, 'Stop').click();
  await results(page).getByText('This run lacks 9 results.').waitFor();
  holdAfter(2);
  await button(page, 'Resume').click();
  await results(page).getByText('2 of 9 results').waitFor();

  const other = await openTab(context, `${site.url}#/playground`);
  await scored(other, '5 of 5');
  await results(other).getByText('This run is under way, with 7 results to go.').waitFor();
  await page.reload();
  await results(page).getByText('This run lacks 7 results.').waitFor();
  mock.calls.length = mock.replies.length = 0;
  await button(page, 'Resume').click();
  await scored(page, '12 of 12');
  await scored(other, '12 of 12');
  assert.equal(mock.calls.length, 7);
});

test('only what has changed is called again, and two runs compare row by row', async ({ page, mock }) => {
  await compareEchoes(page, mock, numbered(3));
  await button(page, 'Run all').click();
  await scored(page, '3 of 3');
  await textbox(page, 'Check 1').fill('contains-any: m1, new');
  await scored(page, '1 of 3');
  await textbox(page, 'message, row 3').fill('m3 edited');
  await cell(page, 2).getByText('Row changed since').waitFor();
  await results(page).getByText('The next run makes about 1 call. It reuses 2 unchanged results.').waitFor();
  await button(page, 'Run all').click();
  await scored(page, '1 of 3');
  assert.deepEqual(mock.calls.slice(3).map((call) => lastText(call.body)), ['m3 edited']);

  mock.replies.push('new', 'new');
  await runAction(page, 'Run the failures again');
  await scored(page, '2 fixed');
  await textbox(page, 'Prompt').fill('Other');
  await scores(page).getByText('Changed since this run').waitFor();
  await button(page, 'Run all').click();
  await scored(page, '3 broken');
  await select(page, 'Earlier run to compare with').selectOption({ index: 2 });
  await button(page, 'Broken of A: 1').click();
  await eventually(async () => assert.equal(await lines(page).count(), 1));
  assert.equal(mock.calls.length, 9);
  await runAction(page, 'Run all with fresh calls');
  await eventually(() => assert.equal(mock.calls.length, 12));

  await runAction(page, 'Delete this run');
  await eventually(async () => assert.equal(await select(page, 'Displayed run').getByRole('option').count(), 4));
  await button(page, 'Undo').last().click();
  await eventually(async () => assert.equal(await select(page, 'Displayed run').getByRole('option').count(), 5));
});

test('models, samplers and repeats make the columns, and the results are exported', async ({ page, mock, startMock }) => {
  const other = await startMock({ fallback: 'No.' });
  await compareEchoes(page, mock, 'message,__metadata:kind,__expected\n=a,odd,icontains: echo\nb,even,icontains: echo');
  await link(page, 'Settings').click();
  await textbox(page, 'Server address').fill(other.url);
  await button(page, 'Connect').click();
  await page.getByText(other.url).first().waitFor();
  await link(page, 'Playground').click();
  await unfold(page, 'Models');
  for (const index of [0, 1]) await page.getByRole('checkbox', { name: 'mock-model' }).nth(index).check();
  await unfold(page, 'Samplers and repeats');
  await page.getByLabel('Temperature').fill('0.3');
  await page.getByLabel('Runs of each row').fill('2');
  mock.replies.push((body) => `Not ${lastText(body)}`);
  await button(page, 'Run all').click();
  await eventually(async () => assert.match((await scores(page).allInnerTexts()).join(), /3 of 4.*1 row flaky/s));
  await scored(page, 'of 4', 'of 4');
  assert.deepEqual([...mock.calls, ...other.calls].map((call) => call.body.temperature), Array(8).fill(0.3));

  await page.getByRole('checkbox', { name: 'Show differences' }).check();
  await cell(page, 1, 1).getByRole('insertion').first().waitFor();
  for (const [name, option, count] of [['Rows to show', 'Flaky', 1], ['Rows to show', 'Disagreements', 1], ['Rows to show', 'All rows', 2], ['Tag to filter by', 'kind: even', 1]]) {
    await select(page, name).selectOption(option);
    await eventually(async () => assert.equal(await lines(page).count(), count, option));
  }
  await unfold(page, 'By tag');
  await results(page).getByRole('row', { name: /^kind: odd/ }).waitFor();
  const exported = async (format) => {
    await button(page, 'Export').click();
    return (await downloadFrom(page, format)).toString();
  };
  assert.deepEqual(new Set(JSON.parse(await exported('JSON')).results.map((it) => it.server)), new Set([mock.url, other.url]));
  assert.match(await exported('CSV'), /,'=a,/);
  assert.match(await exported('JUnit XML'), /<failure message="icontains: echo">/);
});

test("a whole workflow runs with the draft's node, and a cell leads back to the playground", async ({ page, mock }) => {
  await connect(page, mock.url);
  const save = { type: 'SaveCustomFile', filepath: 'saved.txt', content: 'x' };
  await testWorkflow(page, 'Two', [node('Plan', 'Plan {message}'), save, node('Answer', 'Do {agent1Output}')]);
  await importSheet(page, 'message\nrain\nsnow');
  await addCheck(page, 'equals');
  await textbox(page, 'Check 1').fill('equals: Echo: Plan {{message}}');
  await select(page, 'Target of check 1').selectOption('On step Plan');
  await textbox(page, 'Prompt').fill('Now do {agent1Output}');
  await button(page, 'Run all').click();
  await scored(page, '2 of 2');
  await cell(page, 1).getByText('Echo: Now do Echo: Plan snow').click();
  await button(page, 'Open in the playground').click();
  await eventually(async () => assert.deepEqual(await previewTexts(page), ['Now do Echo: Plan snow']));

  await button(page, 'Compare').click();
  await results(page).getByText('The next run makes 0 calls.').waitFor();
  await cell(page, 0).click();
  await page.getByRole('region', { name: 'Steps' }).getByRole('listitem', { name: 'Plan' }).click();
  await button(page, 'Open in the playground').click();
  await page.getByText('Node 1 of Two').waitFor();
  assert.equal((await exportSetup(page))['saved.txt'], undefined);
});

test("a judge's reason and steps can be opened, and a new rubric repeats no other call", async ({ page, startMock }) => {
  const mock = await startMock({ fallback: (body) => (lastText(body).includes('<rubric>') ? '{"reason": "Too curt.", "pass": false, "score": 0.2}' : 'No.') });
  await compareEchoes(page, mock, 'message\na\nb');
  await button(page, 'Run all').click();
  await cell(page, 1).getByText('No checks').waitFor();
  await addCheck(page, 'llm-rubric');
  await textbox(page, 'Check 1').fill('llm-rubric: It is polite.');
  await cell(page, 0).getByText('Not judged yet').waitFor();
  await button(page, 'Resume').click();
  await scored(page, '0 of 2');
  assert.equal(mock.calls.length, 4);
  await cell(page, 0).getByText('Too curt.').click();
  await button(page, "The judge's steps").click();
  await page.getByRole('region', { name: 'Steps' }).getByText('It is polite.').waitFor();
  await page.keyboard.press('Escape');
  await button(page, "Edit the judge's workflow").click();
  await page.getByRole('heading', { name: 'Judge', exact: true, level: 2 }).waitFor();
});

test('a dead server stops the run, which then resumes', async ({ page, startMock }) => {
  let isDown = true;
  const mock = await startMock({ fallback: (body) => (isDown && lastText(body) !== 'm1' ? { status: 401, body: { error: { message: 'Expired.' } } } : 'Echo') });
  await compareEchoes(page, mock, numbered(60));
  await button(page, 'Run all').click();
  await results(page).getByRole('alert').getByText(/stopped early.*Expired/).waitFor();
  await cell(page, 0).getByText('Pass').waitFor();
  await screenshot(page, 'suite-failed');
  assert.ok(mock.calls.length < 20);
  isDown = false;
  await button(page, 'Resume').click();
  await scored(page, '60 of 60');
  await button(page, 'Next page of results').click();
  await lines(page).first().getByText('m26', { exact: true }).waitFor();
});

test('it asks before rows change the outside world', async ({ page, mock }) => {
  await connect(page, mock.url);
  await testWorkflow(page, 'Poster', [{ title: 'Post', type: 'WebFetch', method: 'POST', url: `${mock.url}/mock/replies`, body: '["x"]' }]);
  await results(page).waitFor();
  await button(page, 'Run all').click();
  await page.getByRole('dialog').getByText('node 1 "Post"').waitFor();
  await button(page, 'Cancel').click();
  assert.deepEqual(mock.replies, []);
  await button(page, 'Run all').click();
  await button(page, 'Run them').click();
  await eventually(() => assert.deepEqual(mock.replies, ['x']));
});
