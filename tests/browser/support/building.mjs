// Builds "sort, branch, revise until good" as a new user would.
import { addStep, field, removeStep, step } from './editor.mjs';
import { button, link, textbox } from './page.mjs';

const BRANCHES = [
  ['billing', 'charges and refunds', 'Answer as the billing desk.'],
  ['technical', 'errors and faults', 'Answer as an engineer.'],
];

/** Starts on any screen, and ends in the editor. Returns how many clicks that took. */
export async function buildSupportDesk(page) {
  await page.evaluate(() => {
    window.clicks = 0;
    window.addEventListener('pointerdown', () => window.clicks++, true);
  });
  await link(page, 'Workflows').click();
  await button(page, 'New').click();
  await textbox(page, 'Name').click();
  await page.keyboard.type('Support desk');
  await button(page.getByRole('dialog'), 'Create').click();

  await addStep(page, 'Choose a branch');
  await removeStep(page, 'Answer');
  for (const [index, [label, when]] of BRANCHES.entries()) {
    await textbox(page, `Label of branch ${index + 1}`).click();
    await page.keyboard.type(label);
    await textbox(page, `What branch ${index + 1} is for`).click();
    await page.keyboard.type(when);
  }
  for (const [label, , prompt] of BRANCHES) {
    await step(page, `Answer for ${label}`).click();
    await field(page, 'prompt').locator('.cm-line').first().click();
    await page.keyboard.type(prompt);
  }
  await addStep(page, 'Repeat until good');
  return page.evaluate(() => window.clicks);
}
