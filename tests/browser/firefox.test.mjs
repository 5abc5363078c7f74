// Playwright drives only its own build of Firefox, so this uses Puppeteer over WebDriver BiDi.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { startMock } from '../mock/mock-llm.mjs';
import { executable } from './support/executables.mjs';
import { listen, serveSite } from './support/servers.mjs';
import { PATIENCE_MS } from './support/waiting.mjs';

/** Firefox sends all but loopback to the proxy, which hangs up. */
function launch(proxy) {
  const port = Number(new URL(proxy.url).port);
  const extraPrefsFirefox = {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.forceResolve': '127.0.0.1',
  };
  return puppeteer.launch({ browser: 'firefox', executablePath: executable('Firefox'), extraPrefsFirefox, timeout: 4 * PATIENCE_MS });
}

test('a first chat works in Firefox, and is there after a reload', { timeout: 600_000 }, async (t) => {
  const servers = await Promise.all([serveSite(), startMock(), listen((request) => request.socket.destroy())]);
  t.after(() => servers.forEach((server) => server.close()));
  const [site, mock, proxy] = servers;
  const browser = await launch(proxy);
  t.after(() => browser.close());

  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  const control = (role, name) => page.locator(`::-p-aria([role="${role}"][name="${name}"])`);
  const shows = (text) => page.waitForFunction((text) => document.querySelector('[role=log]')?.textContent.includes(text), {}, text);

  await page.goto(site.url);
  await control('textbox', 'Server address').fill(mock.url);
  await control('button', 'Connect').click();

  const held = mock.hold({ chunks: ['Bonjour, ', '**le monde**.'] });
  held.release(1);
  await control('textbox', 'Message').fill('Say hello in French.');
  await page.keyboard.press('Enter');
  await shows('Bonjour,');
  held.release();
  await shows('Bonjour, le monde.');
  assert.equal((await held.arrived).body.messages.at(-1).content, 'Say hello in French.');

  await page.waitForFunction(() => Object.values(localStorage).some((text) => text.includes('le monde')));
  await page.reload();
  await shows('Bonjour, le monde.');
  assert.deepEqual(errors, []);
});
