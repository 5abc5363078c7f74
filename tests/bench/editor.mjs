// Measures the main thread while a prompt is typed and steps are dragged, with 20 steps and with 200.
//   scripts/bench editor
// A task's length is its thread time in a trace, so other work on the machine does not count.
import { launch } from '../browser/support/chromium.mjs';
import { field, step } from '../browser/support/editor.mjs';
import { button, connect } from '../browser/support/page.mjs';
import { Session } from '../browser/support/session.mjs';
import { file, importFiles } from '../browser/support/setup.mjs';

const PROMPT = 'Read the notes below, and say in plain words what follows from them. '.repeat(4);
const ask = (title, more = '') => ({ title, type: 'Standard', endpointName: 'My model', preset: 'My model', systemPrompt: '{chat_system_prompt}', prompt: `${PROMPT}{chat_user_prompt_last_one} ${more}` });

/** Ten steps: a plain one, a choice with five in its branches, and a loop with two. */
function block(at) {
  const [first, input] = [at * 3 + 1, '{agent1Input}'];
  const branch = (label) => ({ label, nodes: [ask(`${label} ${at}`, input), ask(`${label} again ${at}`, '{agent1Output}')] });
  return [
    ask(`Note ${at}`, at ? `{agent${first - 1}Output}` : ''),
    { title: `Sort ${at}`, type: 'Choose', scoped_variables: [`{agent${first}Output}`], branches: ['tea', 'coffee'].map(branch), otherwise: [ask(`Other ${at}`)] },
    { title: `Loop ${at}`, type: 'Repeat', until: '{agent2Output}', is: 'approved', nodes: [ask(`Draft ${at}`, '{previous2Output}'), ask(`Review ${at}`, '{agent1Output}')] },
  ];
}

const SHAPES = {
  nested: (count) => Array.from({ length: count / 10 }, (_, at) => block(at)).flat(),
  flat: (count) => Array.from({ length: count }, (_, at) => ask(`Note ${at}`, at ? `{agent${at}Output}` : '')),
};

const browser = await launch();
const session = new Session(browser);
const [site, mock] = await Promise.all([session.serveSite(), session.startMock()]);

/** The longest task of the page's main thread during `action`, in milliseconds. */
async function longestTask(page, action) {
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline', '__metadata'] });
  await action();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const mains = new Set(traceEvents.filter((it) => it.args?.name === 'CrRendererMain').map((it) => `${it.pid}/${it.tid}`));
  const tasks = traceEvents.filter((it) => it.name === 'RunTask' && it.tdur && mains.has(`${it.pid}/${it.tid}`));
  return Math.round(Math.max(...tasks.map((it) => it.tdur)) / 1000);
}

async function measure(workflow) {
  const page = await (await session.newContext({ viewport: { width: 1440, height: 1100 } })).newPage();
  await page.goto(site.url);
  await connect(page, mock.url);
  await importFiles(page, file('Large.json', JSON.stringify(workflow, null, 2)));
  await button(page, 'Edit Large').click();
  await step(page, 'Note 1').click();
  await field(page, 'prompt').press('Control+End');
  // By coordinates, since looking for an element by its role is a long task itself.
  const drag = async () => {
    await page.locator('.flow-start').scrollIntoViewIfNeeded();
    const [from, to] = [await page.locator('.step-card').first().boundingBox(), await page.locator('.gap').nth(2).boundingBox()];
    return longestTask(page, async () => {
      await page.mouse.move(from.x + 20, from.y + 20);
      await page.mouse.down();
      await page.mouse.move(to.x + to.width / 2, to.y + 10, { steps: 20 });
      await page.mouse.up();
    });
  };
  const prompt = await longestTask(page, () => page.keyboard.type(' and be brief', { delay: 80 }));
  await field(page, 'title').focus();
  const title = await longestTask(page, () => page.keyboard.type('Short note ', { delay: 80 }));
  const dragging = await drag();
  await page.getByText('Note 0 is now step').waitFor();
  await page.close();
  return { prompt, title, dragging };
}

const table = {};
for (const [shape, steps] of Object.entries(SHAPES)) {
  const [few, many] = [await measure(steps(20)), await measure(steps(200))];
  for (const action of Object.keys(few)) {
    table[`${shape}: ${action}`] = { '20 steps, ms': few[action], '200 steps, ms': many[action], ratio: +(many[action] / few[action]).toFixed(1) };
  }
}
console.table(table);
await session.close();
await browser.close();
