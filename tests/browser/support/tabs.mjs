// Other tabs of one profile, and storage that has no room.
import assert from 'node:assert/strict';
import { eventually } from './waiting.mjs';

/** How long the page puts off saving a streaming reply or a draft. */
const CHECKPOINT_MS = 400;

export async function openTab(context, url) {
  const tab = await context.newPage();
  await tab.goto(url);
  return tab;
}

/** Closes a tab, which can tell no other tab anything after `pagehide`, as happens on a busy machine. */
export async function closeTab(tab) {
  await tab.evaluate(() => addEventListener('pagehide', () => (BroadcastChannel.prototype.postMessage = () => {})));
  await tab.close({ runBeforeUnload: true });
}

/** Gives IndexedDB this many bytes in all. The browser remembers the room that it has seen, so call it before the first write. */
export async function setQuota(page, quotaSize) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize });
}

/** Waits until no save of chats is due or under way, whether or not it succeeds. */
export async function savesHaveEnded(page) {
  // A page's timers of one length fire in order, so this one follows any checkpoint.
  await page.evaluate((ms) => new Promise((resolve) => setTimeout(resolve, ms)), CHECKPOINT_MS);
  await eventually(async () => {
    const { held, pending } = await page.evaluate(() => navigator.locks.query());
    assert.deepEqual([...held, ...pending].filter(({ name }) => name.endsWith(':chats')), []);
  });
}

/** Whether the page would ask before it closes. */
export const warnsBeforeLeaving = (page) => page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));
