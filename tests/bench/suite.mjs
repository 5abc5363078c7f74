// Measures suites against an instant server: the command's CPU time, memory and start, and the page's main thread.
//   scripts/bench suite [--rows 3080] [--only command|page]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch } from '../browser/support/chromium.mjs';
import { button, connect, textbox } from '../browser/support/page.mjs';
import { unfold } from '../browser/support/playground.mjs';
import { ROOT } from '../browser/support/servers.mjs';
import { Session } from '../browser/support/session.mjs';
import { downloadFrom } from '../browser/support/setup.mjs';
import { cell, importSheet, lines, openComparison, scores, select } from '../browser/support/suite.mjs';
import { startMock } from '../mock/mock-llm.mjs';

const { values } = parseArgs({ options: { rows: { type: 'string', default: '3080' }, only: { type: 'string' } } });
const ROWS = Number(values.rows);
const COLUMNS = 4;
const sheet = (rows) => `text,category\n${Array.from({ length: rows }, (_, at) => `"Where is the card that I ordered ${at} days ago, please?",intent_${at % 77}\n`).join('')}`;
const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

async function measureCommand() {
  const [mock, cwd] = [await startMock({ fallback: 'Intent 1.' }), mkdtempSync(join(tmpdir(), 'tabloom-'))];
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write('sheet.csv', sheet(ROWS));
  write('Sort.json', JSON.stringify([{ endpointName: 'My model', preset: 'My model', prompt: 'Name the intent of: {text}' }]));
  write('usage.cjs', "process.on('exit', () => require('fs').writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));");
  write('bare.mjs', '');
  write('floor.mjs', `let left = ${ROWS};
    const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'Name the intent of: where is my card?' }] });
    await Promise.all([1, 2, 3, 4].map(async () => { while (left-- > 0) await (await fetch('${mock.url}/v1/chat/completions', { method: 'POST', body })).text(); }));`);
  const node = async (...args) => {
    const began = performance.now();
    await once(spawn(process.execPath, ['--require', './usage.cjs', ...args], { cwd, stdio: ['ignore', 'ignore', 'inherit'] }), 'exit');
    const [ms, usage] = [performance.now() - began, JSON.parse(readFileSync(join(cwd, 'usage.json')))];
    return { ms, cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6, MiB: Math.round(usage.maxRSS / 1024) };
  };
  const command = join(ROOT, 'pkg/cli.js');
  const floor = await node('floor.mjs');
  const test = await node(command, 'test', 'sheet.csv', '--setup', 'Sort.json', '--server', mock.url, '--check', 'label: {{category}}', '--out', 'out.json');
  const starts = [[], []];
  for (let run = 0; run < 21; run++) for (const [at, args] of [['bare.mjs'], [command, '--help']].entries()) starts[at].push((await node(...args)).ms);
  const [bare, help] = starts.map(median);
  console.table({
    [`CPU seconds for ${ROWS} rows`]: { floor: +floor.cpu.toFixed(2), tabloom: +test.cpu.toFixed(2), ratio: +(test.cpu / floor.cpu).toFixed(2), target: 2 },
    'peak MiB': { floor: floor.MiB, tabloom: test.MiB, target: 200 },
    'ms to start and print the help': { floor: Math.round(bare), tabloom: Math.round(help), ratio: +(help / bare).toFixed(2), target: 2 },
  });
  mock.close();
  rmSync(cwd, { recursive: true });
}

/** The main thread's time and its longest task, in each phase of a session with this many rows. */
async function measurePage(session, rows) {
  const [site, mock] = await Promise.all([session.serveSite(), session.startMock({ fallback: 'Intent 1.' })]);
  const page = await (await session.newContext()).newPage();
  page.setDefaultTimeout(600_000);
  await page.addInitScript(() => new PerformanceObserver((list) => (globalThis.tasks ??= []).push(...list.getEntries().map((it) => it.duration))).observe({ type: 'longtask' }));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busy = async () => (await devtools.send('Performance.getMetrics')).metrics.find((it) => it.name === 'TaskDuration').value;
  const phases = {};
  const phase = async (name, action) => {
    const before = await busy();
    await page.evaluate(() => (globalThis.tasks = []));
    await action();
    await page.waitForTimeout(500);
    phases[name] = { ms: Math.round(((await busy()) - before) * 1000), longest: Math.round(await page.evaluate(() => Math.max(0, ...globalThis.tasks))) };
  };
  const complete = () => scores(page).last().getByText(` of ${rows} `).waitFor();

  await page.goto(site.url);
  await connect(page, mock.url);
  await openComparison(page);
  for (let variant = 0; variant < COLUMNS; variant++) {
    if (variant > 0) await button(page, 'Add a variant').click();
    await textbox(page, 'Prompt').fill(`Name intent ${variant} of: {text}`);
  }
  await phase('import', async () => {
    await importSheet(page, sheet(rows));
    await button(page, '“category” is the right answer').click();
    await page.getByText(`about ${COLUMNS * rows} calls`).waitFor();
  });
  await phase('run', async () => {
    await button(page, 'Run all').click();
    // Playwright's search by role would itself keep the page busy.
    while (mock.calls.length < COLUMNS * rows) await page.waitForTimeout(100);
    await complete();
  });
  await phase('filter, labels and a cell', async () => {
    await select(page, 'Rows to show').selectOption('Failures');
    await unfold(page, 'Labels');
    await cell(page, 0).click();
    await page.locator('dialog .timeline').waitFor();
    await page.keyboard.press('Escape');
  });
  await phase('change the check', async () => {
    await textbox(page, 'Check 1').fill('icontains: intent');
    await lines(page).first().waitFor({ state: 'detached' });
  });
  await phase('export', async () => {
    await button(page, 'Export').click();
    await downloadFrom(page, 'JSON');
  });
  await page.goto(`${site.url}#/settings`);
  await page.reload();
  await page.getByText('Appearance').waitFor();
  await phase('open after a reload', async () => {
    await page.goto(`${site.url}#/playground`);
    await complete();
  });
  await page.close();
  return phases;
}

if (values.only !== 'page') await measureCommand();
if (values.only !== 'command') {
  const browser = await launch();
  const session = new Session(browser);
  const [few, many] = [await measurePage(session, Math.round(ROWS / 10)), await measurePage(session, ROWS)];
  const row = (name) => [name, { 'a tenth, ms': few[name].ms, [`${ROWS} rows, ms`]: many[name].ms, 'ratio (12)': +(many[name].ms / few[name].ms).toFixed(1), 'longest task (100)': many[name].longest || '< 50' }];
  console.table(Object.fromEntries(Object.keys(many).map(row)));
  await session.close();
  await browser.close();
}
