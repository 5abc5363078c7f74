// What the page knows of the site that it came from. src/browser/site.rs imports this as site.js.
import { addressOf, SETUP } from './files';

export { update, workOffline } from './updates';

const PATIENCE_MS = 30_000;
/** The build leaves an empty zip in the place of the setup. */
const EMPTY_ZIP_BYTES = 22;

async function fetchSetup(): Promise<Uint8Array | undefined> {
  const response = await fetch(SETUP, { cache: 'no-cache', signal: AbortSignal.timeout(PATIENCE_MS) });
  // Some hosts answer for a missing file with the page.
  if (response.status === 404 || (response.ok && response.headers.get('content-type')?.startsWith('text/html'))) return undefined;
  if (!response.ok) throw new Error(`status ${response.status}`);
  const zip = new Uint8Array(await response.arrayBuffer());
  return zip.length === EMPTY_ZIP_BYTES ? undefined : zip;
}

// It arrives beside the wasm, which then asks for it and reports a failure.
const setup = fetchSetup();
setup.catch(() => {});

export const publishedSetup = () => setup;

/** The model that was built into the site, if any. */
export const bundledModel = () => MODEL && { ...MODEL, url: addressOf(MODEL.path, location.href).href };
