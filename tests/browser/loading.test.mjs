import assert from 'node:assert/strict';
import { checkAccessibility, eventually, test } from './support/index.mjs';

const WASM = '**/*_bg.wasm';

test('something is drawn until the wasm arrives', { open: false }, async ({ page, site }) => {
  const waiting = [];
  await page.route(WASM, (route) => waiting.push(route));
  await page.goto(site.url, { waitUntil: 'commit' });
  await page.getByText('Loading Tabloom').waitFor();
  await checkAccessibility(page);

  await eventually(() => assert.equal(waiting.length, 1));
  await waiting[0].continue();
  await page.getByRole('main').waitFor();
  assert.equal(await page.getByText('Loading Tabloom').count(), 0);
  assert.equal(waiting.length, 1, 'the wasm is fetched once');
});

test('a wasm that does not arrive gives a notice', { open: false }, async ({ page, site, expectFault }) => {
  expectFault(/Failed to fetch/);
  await page.route(WASM, (route) => route.abort());
  await page.goto(site.url);
  await page.getByRole('alert').getByText('Tabloom could not start').waitFor();
});

test('the policy stops an inline script', async ({ page, expectFault }) => {
  expectFault(/inline script/);
  const ran = await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
    return window.ran;
  });
  assert.equal(ran, undefined);
});
