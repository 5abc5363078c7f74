// The frame around the chat: themes, shortcuts, the inspector and the phone layout.
import assert from 'node:assert/strict';
import { DARK, PHONE, ask, button, checkAccessibility, connect, eventually, link, messages, test, textbox } from './support/index.mjs';

const isDark = (page) => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
const hasFocus = (locator) => eventually(async () => assert.ok(await locator.evaluate((element) => element === document.activeElement)));

test('the theme follows the system until one is chosen', DARK, async ({ page, mock }) => {
  await connect(page, mock.url);
  mock.replies.push({ text: 'Cut', reasoning: 'Hm', finish: 'length' }, { status: 400 });
  await ask(page, 'One');
  await ask(page, 'Two');
  assert.equal(await isDark(page), true);
  await checkAccessibility(page);
  await link(page, 'Settings').click();
  await checkAccessibility(page);

  await page.getByRole('radio', { name: 'Light' }).check();
  await page.reload();
  assert.ok(await page.getByRole('radio', { name: 'Light' }).isChecked());
  assert.equal(await isDark(page), false);
  await checkAccessibility(page);
});

test('shortcuts', async ({ page, mock }) => {
  await connect(page, mock.url);
  await hasFocus(textbox(page, 'Message'));
  await ask(page, 'Hello');
  await page.keyboard.press('Control+k');
  await hasFocus(page.getByRole('searchbox'));
  await page.keyboard.press('Shift+Escape');
  await hasFocus(textbox(page, 'Message'));
  await page.keyboard.press('Control+Shift+O');
  await messages(page).first().waitFor({ state: 'detached' });
  await page.keyboard.press('Control+/');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  await page.keyboard.press('Escape');
  await hasFocus(textbox(page, 'Message'));
});

test('the inspector is resized by pointer and by key, and keeps its width', async ({ page, mock }) => {
  await connect(page, mock.url);
  const pane = page.getByRole('complementary', { name: 'Chat options' });
  const isWide = (width) => eventually(async () => assert.equal((await pane.boundingBox()).width, width));
  await button(page, 'Chat options').click();
  const handle = page.getByRole('separator', { name: 'Width of the pane' });
  await handle.hover();
  await page.mouse.down();
  await page.mouse.move(780, 300);
  await page.mouse.up();
  await isWide(500);
  await handle.press('ArrowRight');
  await isWide(476);
  await page.keyboard.press('Escape');
  await pane.waitFor({ state: 'detached' });
  await hasFocus(button(page, 'Chat options'));
  await page.reload();
  await button(page, 'Chat options').click();
  await isWide(476);
});

test('on a phone the sidebar is a drawer, and nothing overflows', PHONE, async ({ page, mock }) => {
  await connect(page, mock.url);
  await ask(page, `A long word: ${'x'.repeat(200)}`);
  for (const part of [...(await messages(page).all()), textbox(page, 'Message'), button(page, 'Chat options')]) {
    const { x, width } = await part.boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.viewport.width);
  }
  await checkAccessibility(page);

  assert.equal(await link(page, 'Settings').isVisible(), false);
  await button(page, 'Menu').tap();
  await hasFocus(button(page, 'New chat'));
  await checkAccessibility(page);
  await link(page, 'Settings').tap();
  await page.getByRole('heading', { name: 'Appearance' }).waitFor();
  await link(page, 'Settings').waitFor({ state: 'hidden' });
});
