// Takes the README's picture, for scripts/screenshot.
import { join } from 'node:path';
import { launch } from './support/chromium.mjs';
import { buildSupportDesk } from './support/building.mjs';
import { region, step, tryIt } from './support/editor.mjs';
import { button, connect } from './support/page.mjs';
import { ROOT } from './support/servers.mjs';
import { Session } from './support/session.mjs';

const ANSWERS = [
  'billing',
  'You can ask for a refund.',
  'Sorry! We will refund it.',
  'Say how long a refund takes.',
  'Sorry about the double charge. The second one goes back to your card within five days.',
  'APPROVED',
];

const browser = await launch();
const session = new Session(browser);
try {
  const [site, mock] = await Promise.all([session.serveSite(), session.startMock()]);
  const page = await (await session.newContext({ viewport: { width: 1440, height: 1140 }, deviceScaleFactor: 1.5 })).newPage();
  await page.goto(site.url);
  // A build machine's own font is seldom the one that users have.
  await page.evaluate(() => document.documentElement.style.setProperty('--font', 'Inter, system-ui, sans-serif'));
  await connect(page, mock.url);
  await buildSupportDesk(page);
  await button(page, 'Dismiss').click();
  mock.replies.push(...ANSWERS);
  await tryIt(page, 'I was charged twice for my order.');
  await region(page, 'Try it').getByText('within five days').waitFor();
  await step(page, 'Revise').click();
  await region(page, 'Step').getByText('Output of Sort the message').waitFor();
  await region(page, 'Picture').evaluate((it) => it.scrollTo(0, 64));
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, 'docs/screenshot.png'), animations: 'disabled' });
} finally {
  await session.close();
  await browser.close();
}
