// What a person does on the page, by the roles and names that they see.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import axe from 'axe-core';
import { ROOT } from './servers.mjs';

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const textbox = (scope, name) => scope.getByRole('textbox', { name, exact: true });
export const messages = (page) => page.getByRole('log', { name: 'Conversation' }).getByRole('article');

/** Connects a server from the first screen, and waits for the empty chat. */
export async function connect(page, serverUrl) {
  await textbox(page, 'Server address').fill(serverUrl);
  await button(page, 'Connect').click();
  await textbox(page, 'Message').waitFor();
}

/** Sends a message without waiting for the reply. */
export async function send(page, text) {
  await textbox(page, 'Message').fill(text);
  await button(page, 'Send').click();
}

/** Sends a message, waits until the reply has ended, and returns the reply's article. */
export async function ask(page, text, options) {
  const before = await messages(page).count();
  await send(page, text);
  const reply = messages(page).nth(before + 1);
  await reply.waitFor(options);
  await button(page, 'Stop').waitFor({ state: 'hidden', ...options });
  return reply;
}

/** Fails if axe-core finds a serious or critical fault on the screen as it is. */
export async function checkAccessibility(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(async () => {
    // Colours that are still fading in would be measured half way.
    const ending = document.getAnimations().filter((animation) => animation.effect.getComputedTiming().endTime < 1000);
    await Promise.allSettled(ending.map((animation) => animation.finished));
    return window.axe.run({ resultTypes: ['violations'] });
  });
  const faults = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  assert.deepEqual(faults, []);
}

/** Saves test-results/NAME.png and returns its path. */
export async function screenshot(page, name, options) {
  const path = join(ROOT, 'test-results', `${name.replace(/[^\w-]+/g, '-').slice(0, 120)}.png`);
  await page.screenshot({ path, animations: 'disabled', ...options });
  return path;
}
