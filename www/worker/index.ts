// The service worker, sw.js. It answers only for this site's own files, never for a model's server.
import { PAGE, type WorkerMessage } from '../site/files';
import { dropOtherVersions, files, folder, get, install } from './store';

declare const self: ServiceWorkerGlobalScope;

self.addEventListener('install', (event) => event.waitUntil(install()));

// Claiming lets a first visit store the parts that it goes on to use.
self.addEventListener('activate', (event) => event.waitUntil(dropOtherVersions().then(() => self.clients.claim())));

self.addEventListener('message', (event) => {
  const message: WorkerMessage = event.data;
  if (message === 'take over') return event.waitUntil(self.skipWaiting());
  const wanted = [...files].filter(([url, { keep }]) => keep === 'later' || message.keep.includes(url));
  event.waitUntil(Promise.allSettled(wanted.map(([, file]) => get(file))));
});

self.addEventListener('fetch', (event) => {
  if (event.request.method !== 'GET') return;
  const file = files.get(addressAskedFor(event.request));
  // Once the host has a newer version, an uncached file is best fetched from that version.
  if (file) event.respondWith(get(file).then(file.path === PAGE ? isolated : undefined, () => fetch(event.request)));
});

/** In Chrome this gives the page shared memory, and so the model in the tab its threads, on any host. Other browsers ignore it. */
function isolated(page: Response): Response {
  const headers = new Headers(page.headers);
  headers.set('Document-Isolation-Policy', 'isolate-and-credentialless');
  return new Response(page.body, { status: page.status, headers });
}

/** A query keeps a request from matching, except one for the page itself. */
function addressAskedFor(request: Request): string {
  if (request.mode !== 'navigate') return request.url;
  const { origin, pathname } = new URL(request.url);
  return origin + (pathname === folder.pathname ? `${pathname}index.html` : pathname);
}
