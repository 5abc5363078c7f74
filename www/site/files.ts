// What the build, the page and the service worker agree on about a site's files.

export const PAGE = 'index.html';
export const SETUP = 'tabloom-setup.zip';
export const WORKER = 'sw.js';
/** Holds a `SiteFile` for each file but the setup, the worker and itself. */
export const LIST = 'files.json';

export interface SiteFile {
  path: string;
  bytes: number;
  /** As the `integrity` of a request. A model has none. */
  hash?: string;
  /** When it is stored for use offline. A model is stored by the page instead. */
  keep?: 'at once' | 'later' | 'on use';
  /** A published site holds it only if it has this feature. */
  only?: Feature;
}

/** As `Feature` in src/app/publish/page.rs. */
export type Feature = 'screens' | 'steps' | 'chat model' | 'embeddings' | 'python';

/** The folder of the embedding model that a site ships. */
export const SHIPPED = 'embedding-model/';
export const shippedPath = (model: string, file: string) => `${SHIPPED}${model.replace(/[^\w.-]+/g, '-')}/${file}`;

/** Asks the worker to cache the deferred files, and those at these URLs. */
export interface KeepMessage {
  keep: string[];
}

export type WorkerMessage = KeepMessage | 'take over';

/** The address of a file of the site in `folder`. */
export const addressOf = (path: string, folder: string | URL) => new URL(path.split('/').map(encodeURIComponent).join('/'), folder);

/** As `namespaced` in src/browser/storage. */
export const namespaceOf = (folder: URL) => `tabloom:${folder.pathname}:`;

/** The worker keeps the site's files in it, and the page keeps the setup. */
export const cacheOf = (folder: URL) => caches.open(`${namespaceOf(folder)}site`);
