// Registers the service worker, and moves to a new version of the site when the user asks.
import { namespaceOf, WORKER, type WorkerMessage } from './files';
import { keepOffline } from './keep';
import { onSetupStoredElsewhere } from './setup';

/** An installed app can stay open for weeks. */
const LOOK_EVERY_MS = 15 * 60_000;
/** When a visit that is not yet stored tries again, counted from its start. */
const RETRY_AT_MS = [5_000, 20_000, 60_000];

const folder = new URL('.', location.href);
const script = new URL(WORKER, folder).href;

let registration: ServiceWorkerRegistration | undefined;

/** Calls `offer` once a version newer than this page's is stored, whichever tab fetched it. */
export function workOffline(offer: () => void): void {
  if (!OFFLINE) return;
  const look = () => (registration && hasWorker() ? registration.update() : register(offer)).catch(() => {
    // There is no network, or the browser allows no worker. The page works without one, though only online.
  });
  void look();
  watchHost(look);
  for (const delay of RETRY_AT_MS) setTimeout(() => hasWorker() || look(), delay);
  addEventListener('appinstalled', () => void keepOffline());
}

/** If one download of a first visit fails, the browser drops the worker, and `update` does not bring it back. */
const hasWorker = () => Boolean(registration?.installing ?? registration?.waiting ?? registration?.active);

async function register(offer: () => void): Promise<void> {
  // The worker of a site in a folder above may be in control instead.
  if (navigator.serviceWorker.controller?.scriptURL === script) void keepOffline();
  registration = await navigator.serviceWorker.register(script, { updateViaCache: 'none' });
  watch(registration, offer);
}

function watch(registration: ServiceWorkerRegistration, offer: () => void): void {
  const offerIfWaiting = () => void (registration.waiting && registration.active && offer());
  const follow = () => registration.installing?.addEventListener('statechange', offerIfWaiting);
  registration.addEventListener('updatefound', follow);
  follow();
  offerIfWaiting();
}

/** Calls `look` whenever the host may have something new for a tab that is in view. */
export function watchHost(look: () => void): void {
  const lookIfShown = () => document.hidden || look();
  document.addEventListener('visibilitychange', lookIfShown);
  addEventListener('online', lookIfShown);
  onSetupStoredElsewhere(lookIfShown);
  setInterval(lookIfShown, LOOK_EVERY_MS);
}

/** Reloads this tab with the new version, once no tab is writing a reply. */
export async function update(): Promise<void> {
  await rest();
  const worker = registration?.waiting;
  if (worker) {
    worker.postMessage('take over' satisfies WorkerMessage);
    while (worker.state === 'installed') await new Promise((resolve) => worker.addEventListener('statechange', resolve, { once: true }));
    await rest();
  }
  location.reload();
}

/** Resolves when no tab holds a lock of this site's. A run holds one to its end, and a reply until it is saved. */
async function rest(): Promise<void> {
  for (;;) {
    const { held = [] } = await navigator.locks.query();
    const name = held.map((lock) => lock.name).find((name) => name?.startsWith(namespaceOf(folder)));
    if (!name) return;
    await navigator.locks.request(name, () => {});
  }
}
