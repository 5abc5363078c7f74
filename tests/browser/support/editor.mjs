// What a person does in the workflow editor.
import assert from 'node:assert/strict';
import { button, textbox } from './page.mjs';
import { eventually } from './waiting.mjs';

export const HOME = 'Configs/Workflows/tabloom';

export const view = (page, name) => page.getByRole('radio', { name, exact: true }).check();
export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const openPath = (page, path) => page.evaluate((hash) => (window.location.hash = hash), `#/workflows/${path}`);
export const heading = (page, name) => page.getByRole('heading', { name, exact: true }).first().waitFor();
export const shows = (box, text) => eventually(async () => assert.equal(await written(box), text));

/** The control of a form for `key`. Its name starts with a label, which `before` may spell out. */
export function field(scope, key, before) {
  const name = new RegExp(`^${before ? `${before} ` : '(.+ )?'}${key}$`);
  return scope.getByRole('textbox', { name }).or(scope.getByRole('combobox', { name })).or(scope.getByRole('checkbox', { name }));
}

/** The text of a box, with each chip as the placeholder that it stands for. */
export const written = (box) =>
  box.evaluate((element) => {
    if (!element.querySelector('.code-chip, .cm-placeholder')) return element.innerText;
    const copy = element.cloneNode(true);
    copy.querySelectorAll('.code-chip, .cm-placeholder').forEach((it) => it.replaceWith(it.title));
    return [...copy.querySelectorAll('.cm-line')].map((line) => line.textContent).join('\n');
  });

export async function choose(page, menu, item) {
  await button(page, `Actions for ${menu}`).click();
  await button(page, item).click();
}

export const picture = (page) => region(page, 'Picture');
/** The card of a step, by its title. */
export const step = (page, title) => picture(page).locator('.step-card', { has: button(page, title) });

/** Presses the `+` called `gap`, and picks a kind of step. */
export async function addStep(page, kind, gap = 'Add a step') {
  await button(picture(page), gap).click();
  await page.getByRole('dialog').getByRole('button', { name: kind }).click();
}

export async function removeStep(page, title) {
  await step(page, title).click();
  await button(page, 'Remove the step').click();
}

export async function tryIt(page, message) {
  await textbox(page, 'Message to try').fill(message);
  await page.keyboard.press('Enter');
}
