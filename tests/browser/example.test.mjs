import assert from 'node:assert/strict';
import { region } from './support/editor.mjs';
import { DARK, PHONE, button, checkAccessibility, connect, eventually, link, screenshot, test, textbox } from './support/index.mjs';
import { zip } from './support/setup.mjs';
import { copyOfSite } from './support/site.mjs';

const entry = (page) => page.getByRole('link', { name: 'See an example' });

for (const [name, options] of Object.entries({ desktop: {}, phone: { ...PHONE, ...DARK, viewport: { width: 360, height: 640 } } })) {
  test(`the first screen opens an example whose template can be changed, on a ${name}`, options, async ({ page }) => {
    const { y, height } = await entry(page).boundingBox();
    assert(y + height < page.viewportSize().height);
    await button(page, 'Connect').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `first-screen-${name}`);

    await entry(page).click();
    await page.getByText('the answers were written for this example').waitFor();
    await page.getByRole('article', { name: 'Reply' }).getByText('Set your alarm').waitFor();
    await region(page, 'Preview').getByText('leaves out the 15 minutes').waitFor();
    await textbox(page, 'Prompt').getByText('Output of Draft').waitFor();
    await checkAccessibility(page);
    await screenshot(page, `example-${name}`);

    await region(page, 'Steps').getByRole('listitem', { name: 'Check' }).click();
    await page.getByRole('heading', { name: 'Check' }).waitFor();
    await textbox(page, 'Prompt').fill('Doubt this: {agent1Output}');
    const changed = region(page, 'Preview').getByText('Doubt this: 9:10 less 25 minutes');
    await changed.waitFor();
    await screenshot(page, `example-changed-${name}`);
    await button(page, 'Reset the template').click();
    await changed.waitFor({ state: 'detached' });
    await button(page, 'Undo').click();
    await changed.waitFor();
  });
}

test('the example keeps what was typed over a reload, Esc and Back, and changes no setup', async ({ page, mock }) => {
  await textbox(page, 'Server address').fill('localhost:1');
  await entry(page).press('Enter');
  await textbox(page, 'Prompt').fill('Shorter');
  await region(page, 'Preview').getByText('Shorter').waitFor();
  await page.goBack();
  assert.equal(await textbox(page, 'Server address').inputValue(), 'localhost:1');
  await page.goForward();
  await page.reload();
  await region(page, 'Preview').getByText('Shorter').waitFor();
  await page.keyboard.press('Escape');
  await eventually(async () => assert(await entry(page).evaluate((it) => it.matches(':focus'))));

  await entry(page).click();
  await link(page, 'Connect a model').click();
  await connect(page, mock.url);
  assert.equal(await page.getByRole('option', { name: 'Example' }).count(), 0);
  assert.equal(await page.getByRole('navigation', { name: 'Chats' }).getByRole('link').count(), 0);
});

test('a published assistant has no example', async ({ t, page, serveSite }) => {
  const site = await serveSite(copyOfSite(t, { 'tabloom-setup.zip': zip({ 'Configs/site.json': { title: 'Shop', workflow: 'Plain' } }).buffer }));
  await page.goto(`${site.url}#/example`);
  await page.getByRole('heading', { name: 'Welcome to Shop' }).waitFor();
  assert.equal(await entry(page).count(), 0);
});
