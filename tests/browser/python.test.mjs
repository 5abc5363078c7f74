// Python in the page: the node, the tool, and the sandbox around both.
import assert from 'node:assert/strict';
import { unzipSync } from 'fflate';
import { ask, button, connect, DIST, eventually, messages, screenshot, send, test } from './support/index.mjs';
import { CONTAINED, escapeAttempts } from './support/sandbox.mjs';
import { chooseWorkflow, file, importFiles, zip } from './support/setup.mjs';
import { folderOf, publish, startHost, storedFiles, WITH_WORKER, workerInControl } from './support/site.mjs';
import { part } from './support/steps.mjs';
import { python, results, turnOn } from './support/tools.mjs';

const SLOW = { timeout: 120_000 };
const pythonWorkers = (page) => page.workers().filter((worker) => worker.url().startsWith('blob:null')).length;

async function run({ page, mock }, code) {
  mock.replies.push(python(code), 'Done.');
  await ask(page, 'Go', SLOW);
  return results(mock).at(-1);
}

async function importModule(page, source, more) {
  await importFiles(page, zip({
    'Configs/Workflows/tabloom/Sum.json': [{ type: 'PythonModule', module_path: '/home/ada/scripts/sum.py', args: ['{chat_user_prompt_last_one}'], ...more }],
    'scripts/sum.py': source,
    'scripts/words.py': 'LEAD = "The sum is"',
    'scripts/notes.txt': 'Private.',
  }));
  await chooseWorkflow(page, 'Sum');
}

const SUM = 'import words\ndef Invoke(text):\n    print("Adding", text)\n    return f"{words.LEAD} {sum(map(int, text.split()))}."\n';

test('the sample calculates on an attached file, and nothing of Python loads before its first call', async (given) => {
  const { page, mock, context } = given;
  const loaded = [];
  context.on('request', (request) => /python/.test(request.url()) && loaded.push(request.url()));
  await connect(page, mock.url);
  await chooseWorkflow(page, 'Calculate with Python');
  await page.locator('.composer input[type=file]').setInputFiles(file('prices.csv', 'item,price\ntea,3.5\nrice,2'));
  await ask(page, 'Here are the prices.');
  assert.deepEqual(loaded, []);
  assert.match(mock.calls[0].body.tools[0].function.description, /\["prices.csv"\]/);
  assert.equal(await run(given, 'import csv\nrows = list(csv.DictReader(open("prices.csv")))\nsum(float(row["price"]) for row in rows)'), '5.5');
  await messages(page).getByText('python', { exact: true }).click();
  await screenshot(page, 'python-call');
});

test('Python reaches no storage, no network and nothing of another chat', WITH_WORKER, async (given) => {
  const { page, mock, listen, expectFault } = given;
  await workerInControl(page);
  await page.reload();
  const seen = [];
  const target = await listen((request, response) => (seen.push(request.url), response.writeHead(200, { 'access-control-allow-origin': '*' }).end()));
  expectFault(/Content.Security.Policy/);
  await connect(page, mock.url);
  await turnOn(page, 'Python');
  assert.deepEqual(JSON.parse(await run(given, escapeAttempts(target.url))), CONTAINED);
  assert.equal(await run(given, 'import builtins\nbuiltins.left = "behind"\nleft'), 'behind');
  await button(page, 'New chat').click();
  assert.match(await run(given, 'left'), /NameError/);
  await page.evaluate((url) => fetch(`${url}/page`), target.url);
  assert.deepEqual(seen, ['/page']);
});

test('Stop and the timeout each end an endless loop', async ({ page, mock }) => {
  await connect(page, mock.url);
  await importModule(page, 'def Invoke(text):\n    while text != "end": pass\n    return "Ended."', { timeout: 5 });
  await (await ask(page, 'end', SLOW)).getByText('Ended.').waitFor();
  assert.equal(pythonWorkers(page), 1);
  await send(page, 'loop');
  await messages(page).getByText('PythonModule').waitFor();
  await button(page, 'Stop').click();
  await eventually(() => assert.equal(pythonWorkers(page), 0));
  await (await ask(page, 'loop', SLOW)).getByText('Python was stopped after 5 seconds').waitFor();
  await eventually(() => assert.equal(pythonWorkers(page), 0));
});

test('a module works offline once it has run, and what it prints is in the steps', { open: false, ...WITH_WORKER }, async ({ page, mock, listen }) => {
  const host = await startHost(listen, { '/': DIST });
  await page.goto(host.url);
  await workerInControl(page);
  await connect(page, mock.url);
  await importModule(page, SUM);
  assert.deepEqual(host.served.filter(({ path }) => /python|signed-in/.test(path)), []);
  await (await ask(page, '1 2', SLOW)).getByText('The sum is 3.').waitFor();
  await eventually(async () => assert.equal((await storedFiles(page, '/')).filter((path) => /python/.test(path)).length, 8));

  host.down = true;
  await page.reload();
  await messages(page).getByText('The sum is 3.').waitFor();
  const reply = await ask(page, '3 4', SLOW);
  await reply.getByText('The sum is 7.').waitFor();
  await button(reply, 'Steps').click();
  assert.equal((await part(page, 'Printed').innerText()).trim(), 'Adding 3 4');
});

test('a published site carries Python only if it uses it, with the files that its module can import', async ({ t, page, mock, listen, newContext }) => {
  await connect(page, mock.url);
  await importModule(page, SUM);
  const published = (workflow) => publish(page, { workflow });
  assert.deepEqual(Object.keys(await published('Plain')).filter((path) => /python/.test(path)), []);
  const site = await published('Sum');
  assert.deepEqual(Object.keys(unzipSync(site['tabloom-setup.zip'])).filter((path) => path.startsWith('scripts/')), ['scripts/sum.py', 'scripts/words.py']);

  const visitor = await (await newContext()).newPage();
  await visitor.goto((await startHost(listen, { '/': folderOf(t, site) })).url);
  await connect(visitor, mock.url);
  await (await ask(visitor, '20 22', SLOW)).getByText('The sum is 42.').waitFor();
});

test("a Python step's form creates its file", async ({ page, mock }) => {
  await connect(page, mock.url);
  await importFiles(page, zip({ 'Configs/Workflows/tabloom/Say.json': [{ type: 'PythonModule', module_path: '', args: ['Said:', '{chat_user_prompt_last_one}'] }] }));
  await page.goto(`${page.url().split('#')[0]}#/workflows/Configs/Workflows/tabloom/Say.json`);
  await button(page, 'Create script.py').click();
  await page.waitForURL(/script\.py$/);
  await chooseWorkflow(page, 'Say');
  await (await ask(page, 'hello', SLOW)).getByText('Said: hello').waitFor();
});
