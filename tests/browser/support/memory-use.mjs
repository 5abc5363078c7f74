// The memory that all of Chromium's processes hold, on Linux.
import { readFileSync } from 'node:fs';

const SAMPLE_MS = 50;

/** By how many MB it has risen at its peak during `work`. */
export async function memoryRise(browser, work) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  const bytesOf = ({ id }) => {
    try {
      return readFileSync(`/proc/${id}/statm`, 'utf8').split(' ')[1] * 4096;
    } catch {
      return 0;
    }
  };
  const held = () => processInfo.reduce((sum, process) => sum + bytesOf(process), 0);
  const before = held();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, held())), SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  return Math.round((Math.max(peak, held()) - before) / 1e6);
}
