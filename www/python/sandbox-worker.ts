// The worker in the sandboxed frame of python.html. It can fetch nothing, so the page sends it Pyodide's files.
import type { loadPyodide } from 'pyodide';
import { serve } from './serve';

/** No request ever goes there. */
const FOLDER = 'https://pyodide.invalid/';

/** A worker of an opaque origin cannot import a module from a blob. */
const importBlob = (blob?: Blob) =>
  new Promise<string>((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(new Blob([blob ?? ''], { type: 'text/javascript' }));
  }).then((url) => import(url));

async function load(files: Record<string, Blob>): ReturnType<typeof loadPyodide> {
  const fetch = async (url: string | URL) => {
    const name = String(url).slice(FOLDER.length);
    if (!String(url).startsWith(FOLDER) || !files[name]) throw new TypeError('Python has no network.');
    return new Response(files[name], { headers: name.endsWith('.wasm') ? { 'content-type': 'application/wasm' } : {} });
  };
  // Pyodide refuses a classic worker, which it tells by this function.
  const importScripts = () => {
    throw new TypeError('Module scripts do not support importScripts().');
  };
  Object.assign(globalThis, { fetch, importScripts });
  const [loader, runtime] = await Promise.all([importBlob(files['pyodide.js']), importBlob(files['pyodide.asm.js'])]);
  return (loader.loadPyodide as typeof loadPyodide)({ indexURL: FOLDER, createPyodideModule: runtime.default });
}

addEventListener('message', ({ data, ports: [port] }: MessageEvent<Record<string, Blob>>) => port && serve(port, load(data)), { once: true });
