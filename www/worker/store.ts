// One version's files in the site's cache. A key holds the file's hash, so versions share what is the same.
import { addressOf, namespaceOf, SETUP, type SiteFile } from '../site/files';

/** scripts/lib/bundle.mjs defines it. */
declare const FILES: SiteFile[];

/** After this long, a visitor with a poor connection gets the stored setup. */
const SETUP_PATIENCE_MS = 3000;

export const folder = new URL('.', location.href);
export const files = new Map(FILES.map((file) => [addressOf(file.path, folder).href, file]));
export const setupUrl = addressOf(SETUP, folder).href;

const open = () => caches.open(`${namespaceOf(folder)}site`);
const keyOf = (file: SiteFile) => `${addressOf(file.path, folder)}?${file.hash}`;
/** Code must be of this very version. An owner may edit the rest, as Publish does. */
const isCode = (file: SiteFile) => /\.(js|wasm)$/.test(file.path);

/** The stored file. One that is not stored is fetched, and stored if there is room. */
export async function get(file: SiteFile): Promise<Response> {
  const cache = await open();
  const stored = await cache.match(keyOf(file));
  if (stored) return stored;
  const response = await download(file);
  await cache.put(keyOf(file), response.clone()).catch(() => {});
  return response;
}

/** Stores what a visit needs. An update also renews all that a visitor may have used offline. */
export async function install(): Promise<void> {
  const cache = await open();
  const held = (await cache.keys()).map(({ url }) => url.split('?')[0]);
  const isUpdate = held.length > 0;
  const wanted = [...files].filter(([url, { keep }]) => keep === 'at once' || (isUpdate && keep === 'later') || held.includes(url));
  const store = async (file: SiteFile) => (isCode(file) && (await cache.match(keyOf(file)))) || cache.put(keyOf(file), await download(file));
  await Promise.all([...wanted.map(([, file]) => store(file)), isUpdate || renewSetup()]);
}

export async function dropOtherVersions(): Promise<void> {
  const cache = await open();
  const current = [setupUrl, ...FILES.map(keyOf)];
  for (const key of await cache.keys()) if (!current.includes(key.url)) await cache.delete(key);
}

/** The setup changes with no new version, so the host is asked first. */
export async function renewSetup(): Promise<Response> {
  const response = await fetch(setupUrl, { cache: 'no-cache' });
  if (response.ok || response.status === 404) await (await open()).put(setupUrl, response.clone()).catch(() => {});
  return response;
}

/** The answer of `renewal` if that is quick and good, else the stored setup. */
export async function setup(renewal: Promise<Response>): Promise<Response> {
  const stored = await (await open()).match(setupUrl);
  if (!stored) return renewal;
  const fresh = renewal.then((response) => (response.ok || response.status === 404 ? response : stored), () => stored);
  return Promise.race([fresh, new Promise<Response>((resolve) => setTimeout(resolve, SETUP_PATIENCE_MS, stored))]);
}

async function download(file: SiteFile): Promise<Response> {
  const url = addressOf(file.path, folder);
  // The page has just fetched its code, so that is taken from the browser's cache if the hash fits.
  const ask = (cache: RequestCache) => fetch(url, { cache, integrity: isCode(file) ? file.hash : '' });
  const response = await (isCode(file) ? ask('force-cache').catch(() => ask('reload')) : ask('no-cache'));
  if (!response.ok) throw new Error(`${url}: status ${response.status}`);
  // Some hosts redirect index.html to its folder, and a page cannot be opened with such a response.
  return new Response(response.body, { headers: response.headers });
}
