// scripts/lib/bundle.mjs defines these.

/** False under scripts/serve, where a worker would outlive the server and serve old builds. */
declare const OFFLINE: boolean;
declare const MODEL: import('./files').SiteFile | null;
