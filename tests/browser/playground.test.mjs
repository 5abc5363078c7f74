// The playground's editors, inputs and preview.
import assert from 'node:assert/strict';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, screenshot, test, textbox } from './support/index.mjs';
import { field } from './support/editor.mjs';
import { openPlayground, output, pasteNode, preview, previewTexts, unfold } from './support/playground.mjs';
import { file, importFiles } from './support/setup.mjs';
import { cell } from './support/suite.mjs';

const sees = (page, ...texts) => eventually(async () => assert.deepEqual(await previewTexts(page), texts));

async function write(page, prompt, systemPrompt = 'Be brief.') {
  await textbox(page, 'System prompt').fill(systemPrompt);
  // On getting the focus, the editor may put its own selection back in place of the one that `fill` makes.
  await textbox(page, 'Prompt').press('ControlOrMeta+a');
  await textbox(page, 'Prompt').fill(prompt);
}

test('it opens on a sample that previews and runs with no model', async ({ page }) => {
  const loaded = [];
  page.on('request', (request) => loaded.push(request.url()));
  await textbox(page, 'Server address').waitFor();
  assert.ok(!loaded.some((url) => url.includes('lazy/editor')));
  await openPlayground(page);
  assert.ok(loaded.some((url) => url.includes('lazy/editor')));

  await preview(page).getByText('a patient baking teacher').waitFor();
  await textbox(page, 'Prompt').getByText('{agent1Output}', { exact: true }).and(page.locator('.code-name')).waitFor();
  await button(page, 'Run').click();
  await output(page).getByText('Stand-in, not a model').waitFor();
  await output(page).getByText('Flat and dense').waitFor();
  await preview(page).getByRole('combobox', { name: 'Format' }).selectOption('One string: chatml');
  await textbox(page, 'Prompt').press('Control+Enter');
  await output(page).getByText('<|im_start|>system').waitFor();
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('the preview and its token bar follow each keystroke', async ({ page }) => {
  await openPlayground(page);
  await write(page, 'Go');
  for (const [key, text] of [['o', 'Goo'], ['d', 'Good'], ['Backspace', 'Goo']]) {
    await textbox(page, 'Prompt').press(key);
    await sees(page, 'Be brief.', text);
  }
  const meter = preview(page).getByRole('meter');
  assert.ok((await meter.getAttribute('aria-valuenow')) < 20);
  assert.equal(await meter.getAttribute('aria-valuemax'), '32768');
  await textbox(page, 'Prompt').fill('word '.repeat(40_000));
  await preview(page).getByText('This does not fit the context.').waitFor();
});

test('the preview is the request that is then sent to a chat back end', async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPlayground(page);
  await write(page, '  {chat_user_prompt_last_two}\n\n<b>é</b> {agent1Output} ', 'You are {persona}.');
  await preview(page).getByText('<b>é</b>').waitFor();
  await unfold(page, 'Request as sent');
  const [texts, body] = [await previewTexts(page), JSON.parse(await preview(page).getByText('"messages"').textContent())];
  assert.equal(mock.calls.length, 0);

  mock.replies.push('Let it rise.');
  await button(page, 'Run').click();
  await output(page).getByText('Let it rise.').waitFor();
  assert.deepEqual(mock.calls.map((call) => call.body), [body]);
  assert.deepEqual(body.messages.map((message) => message.content), texts);
  await preview(page).getByText(`POST ${mock.url}${mock.calls[0].url}`).waitFor();
});

test('the preview is the request that is then sent to a completion back end', async ({ page, mock }) => {
  await connect(page, mock.url);
  const endpoint = { endpoint: mock.url, apiTypeConfigFileName: 'KoboldCpp', promptTemplate: 'llama3', addGenerationPrompt: true, maxContextTokenSize: 4096 };
  await importFiles(page, file('Kobold.json', endpoint));
  await page.getByText('Kobold').first().waitFor({ state: 'attached' });
  await openPlayground(page);
  await unfold(page, 'Node properties');
  await field(page, 'endpointName').selectOption('Kobold');
  await unfold(page, 'Request as sent');

  for (const [format, marker] of [["The endpoint's format", '<|start_header_id|>'], ['One string: chatml', '<|im_start|>']]) {
    await preview(page).getByRole('combobox', { name: 'Format' }).selectOption(format);
    await eventually(async () => assert.ok((await previewTexts(page))[0].includes(marker)));
    const [texts, body] = [await previewTexts(page), JSON.parse(await preview(page).getByText('"prompt"').textContent())];
    mock.replies.push(`Sent as ${format}`);
    await button(page, 'Run').click();
    await output(page).getByText(`Sent as ${format}`).waitFor();
    assert.match(mock.calls.at(-1).url, /generate/);
    assert.deepEqual(mock.calls.at(-1).body, body);
    assert.deepEqual([body.prompt], texts);
  }
  assert.equal(mock.calls.length, 2);
});

test('a run streams, stops, and shows a failure', async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPlayground(page);
  const held = mock.hold({ chunks: ['One, ', 'two.'] });
  await button(page, 'Run').click();
  held.release(1);
  await output(page).getByText('One,').waitFor();
  await button(page, 'Stop').click();
  await output(page).getByText('Stopped').waitFor();
  await eventually(() => assert.ok(mock.calls[0].aborted));

  mock.replies.push({ status: 400, body: { error: { message: 'No such model.' } } });
  await button(page, 'Run').click();
  await output(page).getByRole('alert').getByText('No such model.').waitFor();
});

test('variables complete with their values, and an unknown one gets a suggestion', async ({ page }) => {
  await openPlayground(page);
  await write(page, 'As ');
  await textbox(page, 'Prompt').pressSequentially('{pers');
  await page.getByRole('option', { name: /^persona.*a patient baking teacher/ }).click();
  await sees(page, 'Be brief.', 'As a patient baking teacher');

  await write(page, 'One\nAs {presona}');
  await page.getByText('Line 2, column 5: there is no variable named "presona". Did you mean "persona"?').waitFor();
  await page.locator('.cm-lintRange-warning', { hasText: 'presona' }).waitFor();
  await button(page, 'Add presona as a variable').click();
  await textbox(page, 'presona').fill('a cat');
  await sees(page, 'Be brief.', 'One\nAs a cat');
});

test('switching the syntax offers to convert, and a Jinja2 error shows at its place', async ({ page }) => {
  await openPlayground(page);
  await write(page, 'As {persona}');
  await page.getByRole('radio', { name: 'Jinja2' }).check();
  await sees(page, 'Be brief.', 'As {persona}');
  await button(page, 'Convert').click();
  await sees(page, 'Be brief.', 'As a patient baking teacher');
  assert.equal(await textbox(page, 'Prompt').innerText(), 'As {{ persona }}');

  await write(page, 'One\n{% endfor %}');
  await preview(page).getByRole('alert').getByText('field prompt, line 2').waitFor();
  await page.locator('.cm-lintRange-error', { hasText: 'endfor' }).waitFor();
  await write(page, '{% for m in messages %}{{ m.role[0] }}{% endfor %}');
  await sees(page, 'Be brief.', 'uau');
  await page.getByRole('radio', { name: '{name}' }).check();
  await page.getByText('This cannot be converted').waitFor();
});

test('the conversation, its times, the clock and the properties are inputs', { timezoneId: 'Asia/Kolkata' }, async ({ page }) => {
  await openPlayground(page);
  await write(page, '{chat_user_prompt_last_one}', '{todays_date_iso} {current_time_24h} {agent1Input}');
  await textbox(page, 'Name of a new variable').fill('agent1Input');
  await button(page, 'Add').click();
  await textbox(page, 'agent1Input').fill('given');
  await unfold(page, 'Clock');
  await page.getByLabel('Date and time').fill('2031-07-04T12:30');
  await unfold(page, 'Conversation');
  await button(page, 'Add a message').click();
  await page.getByRole('combobox', { name: 'Role of 4' }).selectOption('user');
  await textbox(page, 'Text of 4').fill('Hello?');
  await page.getByLabel('Time of 4').fill('2031-07-04T10:30');
  await sees(page, '2031-07-04 12:30 given', 'User: Hello?');

  await unfold(page, 'Node properties');
  await button(page, 'Reset Name the speakers in history').click();
  await page.getByRole('button', { name: 'More fields' }).click();
  await field(page, 'addDiscussionIdTimestampsForLLM').check();
  await field(page, 'useRelativeTimestamps').check();
  await sees(page, '2031-07-04 12:30 given', '[Sent 2 hours ago] Hello?');
  await button(page, 'Remove 4').click();
  await preview(page).getByText('Flat and dense').waitFor();
});

test("one of the user's chats can be the conversation", async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push('In Paris.');
  await ask(page, 'Where is the Louvre?');
  await openPlayground(page);
  await write(page, '{chat_user_prompt_last_two}');
  await unfold(page, 'Conversation');
  await button(page, 'Use one of my chats').click();
  await button(page, 'Where is the Louvre?').click();
  await sees(page, 'Be brief.', 'User: Where is the Louvre?\n\nAssistant: In Paris.');
  await button(page, 'Undo').click();
  await preview(page).getByText('Flat and dense').waitFor();
});

test('a pasted node previews and runs at once', async ({ page, mock }) => {
  await connect(page, mock.url);
  await openPlayground(page);
  const node = { title: 'Ponder', systemPrompt: 'You are {name}.', prompt: '{agent2Output}', endpointName: 'Far', preset: 'Odd' };
  await pasteNode(page, '{\n"prompt": oops}');
  await page.getByRole('dialog').getByRole('alert').getByText('line 2').waitFor();
  await button(page, 'Close').click();

  await pasteNode(page, node);
  await sees(page, 'You are [name].', '[agent2Output]');
  await preview(page).getByText(/no endpoint named "Far".*no preset named "Odd"/).waitFor();
  await textbox(page, 'agent2Output').fill('Notes.');
  await button(page, 'Run').click();
  await output(page).getByText('Echo: Notes.').waitFor();

  await textbox(page, 'Prompt').fill(JSON.stringify({ ...node, prompt: 'From the editor' }));
  await button(page, 'Open it as a node').click();
  await sees(page, 'You are [name].', 'From the editor');

  await page.evaluate((json) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', json);
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, JSON.stringify({ ...node, prompt: 'From the clipboard' }));
  await sees(page, 'You are [name].', 'From the clipboard');
});

for (const [name, options] of [['light', {}], ['dark', DARK], ['phone', PHONE]]) {
  test(`the playground fits its window and has no serious accessibility fault: ${name}`, { ...options, open: false }, async ({ page, site }) => {
    await page.goto(`${site.url}#/playground`);
    await textbox(page, 'Prompt').waitFor();
    await screenshot(page, `playground-${name}`);
    await button(page, 'Run').click();
    await output(page).getByText('tokens in').waitFor();
    for (const title of ['Conversation', 'Clock', 'Node properties']) await unfold(page, title);
    await checkAccessibility(page);
    await button(page, 'Add a variant').click();
    await button(page, 'Compare').click();
    await button(page, 'Run all').click();
    await cell(page, 0, 1).getByText('Stand-in').waitFor();
    await checkAccessibility(page);
    assert.ok(await page.locator('.screen-body').evaluate((body) => body.scrollWidth <= body.clientWidth));
  });
}
