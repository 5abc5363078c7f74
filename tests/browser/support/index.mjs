// The browser tests' harness. See docs/development.md.
import { after, test as nodeTest } from 'node:test';
import { launch } from './chromium.mjs';
import { screenshot } from './page.mjs';
import { Session } from './session.mjs';

export * from './page.mjs';
export * from './waiting.mjs';
export { DIST, ROOT, staticFiles } from './servers.mjs';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const DARK = { colorScheme: 'dark' };

let browser;
after(async () => (await browser)?.close());

/**
 * `test(name, [options], async ({ page, context, site, mock, ...the helpers of a Session }) => {})`.
 * `page` is a first visit to the built site; with `open: false` it is blank, and the test goes to `site.url` itself.
 * Other options are `timeout`, `skip` and those of Playwright's `newContext`.
 * The test also fails on a page error, a panic, a CSP violation or a request to an origin that it did not start.
 */
export function test(name, ...rest) {
  const body = rest.pop();
  const { open = true, timeout = 300_000, skip, ...contextOptions } = rest[0] ?? {};
  return nodeTest(name, { timeout, skip }, async (t) => {
    const session = new Session(await (browser ??= launch()));
    t.after(() => session.close());
    const [site, mock, context] = await Promise.all([session.serveSite(), session.startMock(), session.newContext(contextOptions)]);
    const page = await context.newPage();
    try {
      if (open) await page.goto(site.url);
      await body({ ...session, t, page, context, site, mock });
    } catch (error) {
      for (const fault of session.faults()) t.diagnostic(fault);
      t.diagnostic(await screenshot(page, `failed-${name}`, { timeout: 10_000 }).catch(() => 'no screenshot'));
      throw error;
    }
    if (session.faults().length > 0) throw new Error(session.faults().join('\n'));
  });
}
