// What a site's owner does: publish, upload, and build again.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { button, link, textbox } from './page.mjs';
import { DIST, ROOT, staticFiles } from './servers.mjs';
import { downloadFrom } from './setup.mjs';
import { eventually } from './waiting.mjs';

/** Options for a context in which the site's service worker runs. */
export const WITH_WORKER = { serviceWorkers: 'allow' };

/** Writes contents by path into `folder`. */
export function upload(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A folder with these files, until the test `t` ends. */
export function folderOf(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tabloom-'));
  t.after(() => rmSync(folder, { recursive: true }));
  return upload(folder, files);
}

/** A copy of the built site, with these files put over it. */
export function copyOfSite(t, files = {}) {
  const folder = folderOf(t);
  cpSync(DIST, folder, { recursive: true });
  return upload(folder, files);
}

/** Runs the last step of a build over `folder`, which makes a new version of whatever it holds. */
export function bundle(folder, settings = {}) {
  execFileSync(process.execPath, ['scripts/lib/bundle.mjs'], { cwd: ROOT, env: { ...process.env, TRUNK_STAGING_DIR: folder, ...settings } });
}

/** A static host for folders by path. It lists what it `served`, hangs up while it is `down`, and answers 503 once for each path that is `flaky`. */
export async function startHost(listen, folders) {
  const host = { down: false, flaky: new Set(), served: [] };
  const { url } = await listen((request, response) => {
    if (host.down) return request.socket.destroy();
    response.on('finish', () => host.served.push({ path: request.url, status: response.statusCode }));
    if (host.flaky.delete(request.url)) return response.writeHead(503).end();
    staticFiles(folders)(request, response);
  });
  return Object.assign(host, { url });
}

export async function openPublishing(page) {
  await link(page, 'Workflows').click();
  await button(page, 'Publish').click();
  return page.getByRole('dialog');
}

/** Ticks what makes a site the whole page, with every screen and every way to a model. */
export async function keepWholePage(dialog) {
  await dialog.getByRole('checkbox', { name: 'Only the chat' }).uncheck();
  const inTab = dialog.getByRole('checkbox', { name: "Offer a model in the visitor's tab" });
  if (await inTab.isVisible()) await inTab.check();
}

/** Fills in the Publish dialog for the whole page, and returns the zip's contents by path. */
export async function publish(page, { title, greeting, workflow, model } = {}) {
  const dialog = await openPublishing(page);
  await keepWholePage(dialog);
  if (title) await textbox(dialog, 'Title').fill(title);
  if (greeting) await textbox(dialog, 'Greeting').fill(greeting);
  if (workflow) await dialog.getByRole('combobox', { name: 'Workflow' }).selectOption({ label: workflow });
  if (model) {
    await dialog.getByRole('combobox', { name: 'Default model' }).selectOption({ label: model });
    await dialog.getByRole('checkbox', { name: 'Answer with this server at once' }).uncheck();
  }
  return unzipSync(await downloadFrom(page, 'Download the site'));
}

/** Waits until the site's own service worker answers for the page. */
export const workerInControl = (page) =>
  eventually(async () => {
    const { inControl, state } = await page.evaluate(async () => {
      const { installing, waiting, active } = (await navigator.serviceWorker.getRegistration()) ?? {};
      const inControl = navigator.serviceWorker.controller?.scriptURL === new URL('sw.js', location.href).href;
      return { inControl, state: (installing ?? waiting ?? active)?.state ?? 'not registered' };
    });
    if (!inControl) throw new Error(`the service worker is not in control: it is ${state}`);
  });

/** The paths that the site at `base` has stored for use offline. */
export const storedFiles = (page, base) =>
  page.evaluate(async (base) => {
    const keys = await (await caches.open(`tabloom:${base}:site`)).keys();
    return keys.map(({ url }) => new URL(url).pathname.slice(base.length));
  }, base);
