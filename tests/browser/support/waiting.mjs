import { setTimeout as sleep } from 'node:timers/promises';

/** How long any one condition may take. It is long because machines are sometimes busy; a passing test never waits it out. */
export const PATIENCE_MS = Number(process.env.TABLOOM_PATIENCE_MS ?? 45_000);

/** Runs `assertion` until it stops throwing, and returns its result. */
export async function eventually(assertion, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
