// The picture as the editor: steps are added, moved and tried in it, with no JSON.
import assert from 'node:assert/strict';
import { buildSupportDesk } from './support/building.mjs';
import { HOME, addStep, choose, field, openPath, picture, region, removeStep, shows, step, tryIt, view } from './support/editor.mjs';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, messages, screenshot, test, textbox } from './support/index.mjs';
import { exportSetup, file } from './support/setup.mjs';
import { item, lastPrompt, node, steps } from './support/steps.mjs';

const sort = (more) => ({
  title: 'Sort',
  type: 'Choose',
  branches: [
    { label: 'tea', nodes: [node('Brew', 'Brew {chat_user_prompt_last_one}')] },
    { label: 'coffee', nodes: [node('Grind', 'Grind {chat_user_prompt_last_one}')] },
  ],
  otherwise: [node('Pour', 'Pour {chat_user_prompt_last_one}')],
  ...more,
});
const polish = (more) => ({
  title: 'Polish',
  type: 'Repeat',
  until: '{agent2Output}',
  is: 'approved',
  nodes: [node('Draft', 'Draft {round} {previous2Output}', { returnToUser: true }), node('Review', 'Review {agent1Output}')],
  ...more,
});
const saved = async (page) => JSON.parse((await exportSetup(page))[`${HOME}/Mine.json`]);
const isFocused = (locator) => eventually(async () => assert.ok(await locator.evaluate((it) => it === document.activeElement)));
const titles = (page, list) => picture(page).getByRole('list', { name: list, exact: true }).locator('> li > .step-card .step-title');
const holds = (page, list, expected) => eventually(async () => assert.deepEqual(await titles(page, list).allTextContents(), expected));

async function edit(page, workflow) {
  await openPath(page, '');
  await page.getByLabel('Import files').setInputFiles(file('Mine.json', workflow));
  await button(page, 'Edit Mine').click();
  await picture(page).waitFor();
}

test('sort, branch and revise until good takes at most 20 clicks, and answers', async ({ page, mock }) => {
  await connect(page, mock.url);
  const clicks = await buildSupportDesk(page);
  assert.ok(clicks <= 20, `${clicks} clicks`);
  await region(page, 'Problems').getByText('None found.').waitFor();

  mock.replies.push('Billing.', 'First.', 'Second.', 'Not approved: be kind.', 'Third.', '**Approved**');
  await tryIt(page, 'I paid twice.');
  await region(page, 'Try it').getByText('Third.').waitFor();
  await step(page, 'Sort the message').getByText('→ billing').waitFor();
  await step(page, 'Revise until good').getByText('2 rounds').waitFor();
  assert.equal(lastPrompt(mock.calls[1]), 'Answer as the billing desk.\n\nI paid twice.');
  assert.match(lastPrompt(mock.calls[4]), /I paid twice[^]*First\.[^]*Second\.[^]*be kind/);
  await screenshot(page, 'picture-built');

  await button(page, 'Chat with this workflow').click();
  mock.replies.push('{"label": "technical"}', 'Reboot.', 'Reboot twice.', 'APPROVED');
  assert.match(await (await ask(page, 'It hangs.')).innerText(), /Reboot twice\./);
  await button(messages(page).last(), 'Steps').click();
  await item(page, 'Sort the message').getByText('→ technical').waitFor();
  await item(page, 'Review').getByText('round 1').waitFor();
  await screenshot(page, 'steps-nested');
});

test('an outer step’s output is offered by name inside a branch, and is wired by itself', async ({ page }) => {
  await edit(page, [node('Listen', '{chat_user_prompt_last_one}'), sort()]);
  await step(page, 'Grind').click();
  await field(page, 'prompt').fill('');
  await field(page, 'prompt').pressSequentially('From {listen');
  await page.getByRole('option', { name: /Output of Listen/ }).click();
  await page.keyboard.type('!');
  await shows(field(page, 'prompt'), 'From {agent1Input}!');
  await field(page, 'prompt').getByText('Output of Listen').waitFor();
  await step(page, 'Grind').getByText('uses Listen').waitFor();
  assert.deepEqual((await saved(page))[1].scoped_variables, ['{agent1Output}']);
});

test('a step is dragged into a branch, and Undo brings it back', async ({ page }) => {
  const workflow = [node('Listen', 'a'), node('Note', '{agent1Output}'), sort()];
  await edit(page, workflow);
  await step(page, 'Note').dragTo(button(page, 'Add a step before Brew'));
  await holds(page, 'tea', ['Note', 'Brew']);
  await shows(field(page, 'prompt'), '{agent1Input}');
  await step(page, 'Sort').dragTo(button(page, 'Add a step to tea'));
  await holds(page, 'Steps of the workflow', ['Listen', 'Sort']);
  await button(page, 'Undo the last change').click();
  await shows(field(page, 'prompt'), '{agent1Output}');
  assert.deepEqual(await saved(page), workflow);
});

test('steps are walked, moved, added and removed by keyboard', async ({ page }) => {
  await edit(page, [node('Listen', 'a'), polish()]);
  await button(page, 'Listen').focus();
  await page.keyboard.press('Alt+ArrowDown');
  await holds(page, 'Polish', ['Listen', 'Draft', 'Review']);
  await isFocused(button(page, 'Listen'));
  await page.keyboard.press('Enter');
  await isFocused(field(page, 'prompt'));
  await page.keyboard.press('Escape');
  await isFocused(button(page, 'Listen'));

  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('dialog').getByRole('searchbox').fill('web page');
  await page.keyboard.press('Enter');
  await isFocused(field(page, 'url'));
  await page.keyboard.press('Escape');
  await isFocused(titles(page, 'Polish').nth(1));
  await page.keyboard.press('Delete');
  await holds(page, 'Polish', ['Listen', 'Draft', 'Review']);
  await isFocused(button(page, 'Draft'));
  await picture(page).getByText('Until Review starts with “approved”').waitFor();
  assert.equal((await saved(page))[0].until, '{agent3Output}');
});

test('a half-built workflow is saved, and its problems point at their steps', async ({ page }) => {
  await edit(page, [sort(), polish()]);
  await removeStep(page, 'Grind');
  await removeStep(page, 'Review');
  await page.reload();
  const problems = region(page, 'Problems');
  await step(page, 'Sort').getByText('Error').waitFor();
  await problems.getByRole('button', { name: 'Sort › Branches' }).click();
  await region(page, 'Step').getByText('is empty, so it has no way out').waitFor();
  await problems.getByRole('button', { name: 'Polish › Draft › Prompt' }).click();
  await isFocused(field(page, 'prompt'));
  await checkAccessibility(page);
  await screenshot(page, 'picture-problems');

  await view(page, 'JSON');
  await problems.getByRole('button', { name: 'Polish › Draft › Prompt' }).click();
  await isFocused(textbox(page, 'Text of the file'));
  await page.keyboard.insertText('x');
  await problems.getByText('"xremovedNode2Output"').waitFor();
});

test('branches are added and removed, and a removal can be undone', async ({ page }) => {
  await edit(page, [sort()]);
  await button(page, 'Add a branch').click();
  await isFocused(textbox(page, 'Label of branch 3'));
  await page.keyboard.type('juice');
  await holds(page, 'juice', ['Answer for juice']);
  await button(page, 'Remove branch 1').click();
  await step(page, 'Brew').waitFor({ state: 'detached' });
  await button(page, 'Undo').click();
  assert.deepEqual((await saved(page))[0].branches.map((it) => it.label), ['tea', 'coffee', 'juice']);
});

test('a try can be stopped, shows what a step sent, and names the step that failed', async ({ page, mock }) => {
  await connect(page, mock.url);
  await edit(page, [sort()]);
  const held = mock.hold({ chunks: ['Steeping ', 'done.'] });
  await tryIt(page, 'Tea!');
  held.release(1);
  await step(page, 'Brew').getByText('Steeping').waitFor();
  await screenshot(page, 'picture-busy');
  await page.keyboard.press('Escape');
  await region(page, 'Try it').getByText('Stopped').waitFor();
  await step(page, 'Brew').click();
  await page.getByText('What it sent and gave').click();
  await region(page, 'Step').locator('pre', { hasText: 'Brew Tea!' }).first().waitFor();

  mock.replies.push({ status: 400, body: { error: { message: 'No beans.' } } });
  await tryIt(page, 'coffee');
  await region(page, 'Try it').getByRole('button', { name: 'Sort › coffee › Grind' }).click();
  await region(page, 'Step').getByText('No beans.').waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'picture-failed');
  await page.reload();
  assert.equal(await textbox(page, 'Message to try').inputValue(), 'coffee');
});

test('opening, choosing and trying leave a file byte for byte', async ({ page, mock }) => {
  const text = `\uFEFF${JSON.stringify([sort(), polish()], null, 3).replaceAll('\n', '\r\n')}`;
  await connect(page, mock.url);
  await edit(page, text);
  for (const title of ['Sort', 'Pour', 'Polish', 'Review']) await step(page, title).click();
  await step(page, 'Pour').dragTo(button(page, 'Add a step to Otherwise'));
  await tryIt(page, 'tea');
  await step(page, 'Polish').getByText('3 rounds').waitFor();
  assert.equal(String((await exportSetup(page))[`${HOME}/Mine.json`]), text);
  await page.getByText(/WilmerAI cannot run.*Mine/).waitFor();
});

test('a step of a loop opens in the playground with its round, and saves back in place', async ({ page, mock }) => {
  await connect(page, mock.url);
  await edit(page, [sort({ otherwise: [polish()] })]);
  await button(page, 'Chat with this workflow').click();
  mock.replies.push('One.', 'Too short.', 'Two.', 'Approved.');
  await button(await ask(page, 'Go'), 'Steps').click();
  await item(page, 'Draft').last().getByRole('button').click();
  await button(steps(page), 'Open in the playground').click();
  await region(page, 'Preview').getByText('Too short.').waitFor();
  await textbox(page, 'Prompt').fill('Again {round} {previous2Output}');
  await page.getByRole('button', { name: /^Save/ }).first().click();
  await button(page.getByRole('dialog'), 'Save').click();
  const expected = polish();
  expected.nodes[0].prompt = 'Again {round} {previous2Output}';
  assert.deepEqual(await saved(page), [sort({ otherwise: [expected] })]);
});

test('a nested step opens in the playground from the picture, and the dry run takes any branch', async ({ page }) => {
  await edit(page, [sort({ endpointName: 'My model', otherwise: [polish()] })]);
  await view(page, 'Dry run');
  await page.getByText('would make 7 requests').waitFor();
  await textbox(page, 'Answer for node 1').fill('Coffee.');
  await page.getByText('leads to the branch coffee').waitFor();
  await view(page, 'Picture');
  await step(page, 'Draft').click();
  await choose(page, 'this step', 'Open in the playground');
  await region(page, 'Preview').getByText('Draft 1').waitFor();
});

test('the last step can be removed, and a first one added', async ({ page }) => {
  await openPath(page, `${HOME}/Plain.json`);
  await button(page, 'Remove the step').click();
  await picture(page).getByText('steps that run from top to bottom').waitFor();
  await checkAccessibility(page);
  await screenshot(page, 'picture-empty');
  await addStep(page, 'Ask a model');
  await isFocused(field(page, 'prompt'));
  await field(page, 'prompt').fill('Be brief.');
  await page.getByText('sees neither the chat nor another step').waitFor();
  await tryIt(page, 'Hello');
  await page.getByRole('alert').getByText('A try needs a model').waitFor();
});

for (const [look, options] of Object.entries({ light: {}, dark: DARK, phone: PHONE, 'dark-phone': { ...PHONE, ...DARK } })) {
  test(`the picture is accessible, also with 50 steps: ${look}`, options, async ({ page, mock }) => {
    const filler = Array.from({ length: 42 }, (_, at) => node(`Afterthought number ${at + 1}, with a title that is long`, `{agent${at + 2}Output}`));
    await connect(page, mock.url);
    await edit(page, [sort(), polish({ returnToUser: true, scoped_variables: ['{agent1Output}'] }), ...filler]);
    await checkAccessibility(page);
    await screenshot(page, `picture-${look}`);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));

    await step(page, 'Polish').click();
    await field(page, 'until').getByText('Output of Review').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `picture-form-${look}`);
    await field(page, 'is').press('Escape');
    await isFocused(button(page, 'Polish'));

    await button(page, 'Add a step before Polish').click();
    await button(page, 'Show all kinds').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `picture-adding-${look}`);
  });
}

test('on a phone, Back closes the form, and then leaves the workflow', PHONE, async ({ page }) => {
  await edit(page, [sort()]);
  const entries = () => page.evaluate(() => history.length);
  const before = await entries();
  await step(page, 'Brew').click();
  await eventually(async () => assert.equal(await entries(), before + 1));
  await page.goBack();
  await isFocused(button(page, 'Brew'));

  await step(page, 'Grind').click();
  await isFocused(button(page, 'Back to the picture'));
  await button(page, 'Back to the picture').click();
  await page.goBack();
  await button(page, 'Edit Mine').waitFor();
});

test('a change of kind can be undone', async ({ page }) => {
  await edit(page, [sort()]);
  await button(page, 'Change the kind').click();
  await page.keyboard.type('fixed');
  await screenshot(page, 'picture-change-kind');
  await page.keyboard.press('Enter');
  await field(page, 'content').waitFor();
  assert.equal(await step(page, 'Brew').count(), 0);
  await page.locator('.undo').click();
  await holds(page, 'tea', ['Brew']);
});

test('a curl step names a flag that it lacks, and sends its request once that is mended', async ({ page, mock }) => {
  await connect(page, mock.url);
  await edit(page, [{ title: 'List', type: 'CurlCommand', args: ['-sk', `${mock.url}/v1/models`] }]);
  await region(page, 'Problems').getByText('does not know the flag -k').waitFor();
  await screenshot(page, 'picture-curl');
  await region(page, 'Step').locator('[data-field=args] .cm-content').first().fill('-s');
  await region(page, 'Problems').getByText('None found.').waitFor();
  await tryIt(page, 'Go.');
  await step(page, 'List').getByText('mock-model').waitFor();
});
