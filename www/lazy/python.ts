// Python for the page: Pyodide in the sandbox of python.html.
import { type Interpreter, readiness, runnerOf } from '../python/runner';
import { addressOf } from '../site/files';
import { isGenuine } from '../site/genuine';
import { keepOffline } from '../site/keep';

const SANDBOX = 'python.html';
const FILES = ['worker.js', 'pyodide.js', 'pyodide.asm.js', 'pyodide.asm.wasm', 'python_stdlib.zip', 'pyodide-lock.json'];
/** With its files at hand, it takes a few seconds. */
const START_MS = 120_000;

const address = (path: string) => addressOf(path, location.href).href;
const pathOf = (name: string) => `lazy/python/${name}`;

async function download(name: string, signal: AbortSignal): Promise<[string, Blob]> {
  const response = await fetch(address(pathOf(name)), { signal }).catch(() => undefined);
  if (!response || !(await isGenuine(name, response))) throw new Error(`Python's file ${name} did not load. Check your connection, and try again.`);
  return [name, new Blob([await response.blob()], { type: 'text/javascript' })];
}

/** Gives the window of the inner frame. */
async function open(frame: HTMLIFrameElement): Promise<Window> {
  Object.assign(frame, { hidden: true, src: address(SANDBOX) });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  // Once the service worker has isolated the page, it can no longer read the frame's document.
  const inner = frame.contentWindow?.length === 1 && frame.contentWindow[0];
  if (!inner) throw new Error(`Python's sandbox, ${SANDBOX}, did not load. Check your connection, and that the site's host lets its own pages be framed.`);
  return inner;
}

async function start(signal: AbortSignal): Promise<Interpreter> {
  const files = Object.fromEntries(await Promise.all(FILES.map((name) => download(name, signal))));
  void keepOffline(import.meta.url, ...[SANDBOX, ...FILES.map(pathOf)].map(address));
  const [frame, { port1: port, port2 }] = [document.createElement('iframe'), new MessageChannel()];
  const end = () => frame.remove();
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    (await open(frame)).postMessage(files, '*', [port2]);
    const late = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error('Python did not start in this browser.')), START_MS)));
    await Promise.race([readiness(port, signal), late]);
    return { port, end };
  } catch (error) {
    end();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export const run = runnerOf(start);
