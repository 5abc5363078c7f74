// Playwright drives only its own build of Firefox, so this uses Puppeteer over WebDriver BiDi.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test as nodeTest } from 'node:test';
import puppeteer from 'puppeteer-core';
import { startMock } from '../../mock/mock-llm.mjs';
import { executable } from './executables.mjs';
import { DIST, listen } from './servers.mjs';
import { startHost } from './site.mjs';
import { PATIENCE_MS } from './waiting.mjs';

/** Firefox sends all but loopback to a proxy, which hangs up. */
async function launch() {
  const proxy = await listen((request) => request.socket.destroy());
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
    'browser.download.folderList': 2,
    'browser.download.dir': DOWNLOADS,
    'browser.download.alwaysOpenPanel': false,
  };
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: executable('Firefox'), extraPrefsFirefox, timeout: 4 * PATIENCE_MS });
  return { browser, close: () => browser.close().finally(proxy.close) };
}

export const DOWNLOADS = mkdtempSync(join(tmpdir(), 'tabloom-'));
let firefox;
after(async () => {
  await (await firefox)?.close();
  rmSync(DOWNLOADS, { recursive: true });
});

/**
 * `test(name, async ({ t, mock, startSite, openTab, expectFault }) => {})`. Each site is on a port of its own, so its storage starts empty.
 * The test also fails on a page error, unless that matches a pattern given to `expectFault`.
 */
export function test(name, body) {
  nodeTest(name, { timeout: 600_000 }, async (t) => {
    const { browser } = await (firefox ??= launch());
    const mock = await startMock();
    t.after(mock.close);
    const [errors, expected] = [[], []];
    const serve = async (handler) => {
      const server = await listen(handler);
      t.after(server.close);
      return server;
    };
    const openTab = async (url) => {
      const page = await browser.newPage();
      t.after(() => page.close());
      page.setDefaultTimeout(PATIENCE_MS);
      page.on('pageerror', (error) => errors.push(error.message));
      await page.setViewport({ width: 1280, height: 800 });
      await page.goto(url);
      return page;
    };
    await body({ t, mock, openTab, expectFault: (pattern) => expected.push(pattern), startSite: () => startHost(serve, { '/': DIST }) });
    assert.deepEqual(errors.filter((error) => !expected.some((pattern) => pattern.test(error))), []);
  });
}

export const control = (page, role, name) => page.locator(`::-p-aria([role="${role}"][name="${name}"])`);

/** Waits for `text` in the conversation, or in the element that `selector` names. */
export const shows = (page, text, selector = '[role=log]') =>
  page.waitForFunction((text, selector) => document.querySelector(selector)?.textContent.includes(text), { polling: 50 }, text, selector);

export async function connect(page, serverUrl) {
  await control(page, 'textbox', 'Server address').fill(serverUrl);
  await control(page, 'button', 'Connect').click();
}

export async function send(page, text) {
  await control(page, 'textbox', 'Message').fill(text);
  await page.keyboard.press('Enter');
}

/** Sends a message, and waits until the mock's echo is stored. */
export async function ask(page, text) {
  await send(page, text);
  await shows(page, `Echo: ${text}`);
  await stored(page, `Echo: ${text}`);
}

export const stored = (page, text) =>
  page.waitForFunction((text) => Object.values(localStorage).some((record) => record.includes(text) && !record.includes('"streaming"')), { polling: 50 }, text);
