import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'node:test';
import { DIST, ask, button, connect, link, messages, send, test } from './support/index.mjs';
import { chooseWorkflow } from './support/setup.mjs';

const PARTS = '**/parts/**';
const skip = !existsSync(join(DIST, 'parts')) && 'a debug build has no parts';

describe('the parts of the page', { skip }, () => {
  test('are not fetched before they are used', { open: false }, async ({ page, site, mock }) => {
    const fetched = [];
    page.on('request', (request) => request.url().includes('/parts/') && fetched.push(request.url()));
    await page.goto(site.url);
    await connect(page, mock.url);
    assert.deepEqual(fetched, []);

    await ask(page, 'Hello.');
    assert(fetched.some((url) => url.endsWith('split_talk.wasm')));
    assert(!fetched.some((url) => url.endsWith('split_screens.wasm')));
    assert(!fetched.some((url) => /split_(extras|masking)/.test(url)));
  });

  test('that a workflow needs are loaded for it, and a plain reply works without them', async ({ page, mock, expectFault }) => {
    expectFault(/Failed to fetch|ERR_FAILED/);
    await connect(page, mock.url);
    await page.route('**/split_extras.wasm', (route) => route.abort());
    await chooseWorkflow(page, 'Tutor in Jinja2');
    await send(page, 'Teach me.');
    await messages(page).getByRole('alert').getByText('did not load').waitFor();
    await chooseWorkflow(page, 'Plain');
    mock.replies.push('Plainly.');
    await (await ask(page, 'Hello.')).getByText('Plainly.').waitFor();

    await page.unroute('**/split_extras.wasm');
    await chooseWorkflow(page, 'Tutor in Jinja2');
    mock.replies.push('With a template.');
    await (await ask(page, 'Again.')).getByText('With a template.').waitFor();
  });

  test('lose no message when they do not arrive', async ({ page, mock, expectFault }) => {
    expectFault(/Failed to fetch|ERR_FAILED/);
    await connect(page, mock.url);
    await page.route(PARTS, (route) => route.abort());
    await send(page, 'Are you there?');
    await page.getByRole('main').getByRole('alert').getByText('did not load').waitFor();
    await button(page, 'Send').waitFor();
    await link(page, 'Settings').click();
    await page.getByRole('main').getByRole('alert').getByText('did not load').waitFor();

    await page.unroute(PARTS);
    await page.reload();
    await page.getByRole('navigation', { name: 'Chats' }).getByRole('link').click();
    await messages(page).getByText('Are you there?').waitFor();
    mock.replies.push('I am.');
    await button(page, 'Retry').click();
    await messages(page).getByText('I am.').waitFor();
  });
});
