import type { KeepMessage } from './files';

/** Has the site's smaller parts stored for use offline, and the files at `urls`. */
export async function keepOffline(...urls: string[]): Promise<void> {
  try {
    (await navigator.serviceWorker.ready).active?.postMessage({ keep: urls } satisfies KeepMessage);
  } catch {
    // There are no service workers over plain http, or where storage is switched off.
  }
}
