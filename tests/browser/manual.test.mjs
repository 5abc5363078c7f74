import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as plainTest } from 'node:test';
import { unzipSync } from 'fflate';
import { DARK, DIST, PHONE, ROOT, checkAccessibility, connect, link, screenshot, test } from './support/index.mjs';
import { downloadFrom } from './support/setup.mjs';
import { WITH_WORKER, keepWholePage, openPublishing, storedFiles, workerInControl } from './support/site.mjs';

const MANUAL = join(DIST, 'manual');
const filesIn = (folder, ending) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
const captures = (path, pattern) => [...readFileSync(path, 'utf8').matchAll(pattern)].map((match) => match[1]);

function leadsSomewhere(address, from) {
  const [file, anchor] = address.split('#');
  const path = join(MANUAL, file || from);
  return existsSync(path) && (!anchor || readFileSync(path, 'utf8').includes(`id="${anchor}"`));
}

plainTest('every link of the manual, and every link to it, leads somewhere', () => {
  const pages = filesIn(MANUAL, '.html');
  assert.equal(pages.length, filesIn(join(ROOT, 'docs'), '.md').length + 1);
  const within = pages.flatMap((page) => captures(join(MANUAL, page), /<\w+ [^>]*(?:href|src)="(?!https?:)([^"]*)"/g).map((address) => [address, page]));
  const named = filesIn(join(ROOT, 'src/ui'), '.rs').flatMap((file) => captures(join(ROOT, 'src/ui', file), /(?:manual_\w+\(|=> )"([\w-]+\.md[^"]*)"/g));
  assert(named.length > 0);
  const links = [...within, ...named.map((place) => [place.replace('.md', '.html'), 'src/ui'])];
  assert.deepEqual(links.filter(([address, from]) => !leadsSomewhere(address, from)), []);
});

test('each screen opens the manual at its own page, in the chosen theme', async ({ page, context, mock }) => {
  assert.equal(await link(page, 'Manual').getAttribute('href'), 'manual/servers.html');
  await connect(page, mock.url);
  for (const [screen, name] of Object.entries({ Documents: 'documents', Playground: 'playground', Chat: 'chat', Settings: 'servers' })) {
    await link(page, screen).click();
    await page.locator(`a[href="manual/${name}.html"]`).getByText('Manual').waitFor();
  }
  await page.getByRole('radio', { name: 'Dark' }).check();
  await link(page, 'Workflows').click();
  const [manual] = await Promise.all([context.waitForEvent('page'), link(page, 'Manual').click()]);
  await manual.locator('html[data-theme=dark] [aria-current][href="workflows.html"]').waitFor();
  await checkAccessibility(manual);
  await screenshot(manual, 'manual-dark');
});

for (const [name, options] of Object.entries({ desktop: {}, phone: { ...PHONE, ...DARK } })) {
  test(`the manual reads well on a ${name}`, { ...options, open: false }, async ({ page, site }) => {
    await page.goto(`${site.url}manual/`);
    await screenshot(page, `manual-front-${name}`);
    for (const title of ['Servers', 'Nodes']) {
      await link(page.getByRole('navigation', { name: 'Pages' }), title).click();
      await page.getByRole('heading', { level: 1, name: title }).waitFor();
      assert(await page.evaluate((width) => document.documentElement.scrollWidth <= width, page.viewportSize().width));
    }
    await checkAccessibility(page);
    await screenshot(page, `manual-${name}`);
  });
}

test('the manual is stored only as it is read', WITH_WORKER, async ({ page, site }) => {
  const stored = async () => (await storedFiles(page, new URL(site.url).pathname)).filter((path) => /^manual.*html$/.test(path));
  await workerInControl(page);
  assert.deepEqual(await stored(), []);
  await page.goto(`${site.url}manual/limits.html`);
  assert.deepEqual(await stored(), ['manual/limits.html']);
});

test('a published site has the manual unless it is only a chat', async ({ page }) => {
  const hasManual = async () => 'manual/chat.html' in unzipSync(await downloadFrom(page, 'Download the site'));
  await (await openPublishing(page)).getByRole('checkbox', { name: 'Only the chat' }).check();
  assert.equal(await hasManual(), false);
  await keepWholePage(await openPublishing(page));
  assert.equal(await hasManual(), true);
});
