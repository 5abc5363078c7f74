const SLICE_MS = 8;

const jobs: (() => void)[] = [];

/** Runs `job` soon. Many jobs are spread over short tasks, so that the page still answers. */
export function inSlices(job: () => void): void {
  if (jobs.push(job) === 1) setTimeout(work);
}

function work(): void {
  const end = performance.now() + SLICE_MS;
  try {
    // The newest first: it is nearest to the end of the chat, where the reader is.
    while (jobs.length > 0 && performance.now() < end) jobs.pop()?.();
  } finally {
    if (jobs.length > 0) setTimeout(work);
  }
}
