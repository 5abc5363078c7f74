#!/usr/bin/env node
// The command `tabloom`. It gives Node's files and sockets to the wasm, which holds the logic: see src/cli/.
import { createRequire } from 'node:module';
import { initSync, main } from './tabloom-cli.js';

// An `import` of a built-in module loads all that the module has, which takes longer than the rest of the start.
const require = createRequire(import.meta.url);
/** @type {typeof import('node:fs')} */
const fs = require('node:fs');
/** @type {typeof import('node:path')} */
const { dirname } = require('node:path');

/** @param {string} path */
function stat(path) {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

/**
 * A file is replaced whole or not at all.
 * @param {string} path
 * @param {Uint8Array} bytes
 */
function write(path, bytes) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(`${path}.part`, bytes);
  fs.renameSync(`${path}.part`, path);
}

/**
 * @param {import('node:http').IncomingMessage} request
 * @param {import('node:http').ServerResponse} response
 */
function connection(request, response) {
  const chunks = request[Symbol.asyncIterator]();
  return {
    method: request.method,
    url: request.url,
    header: (/** @type {string} */ name) => request.headers[name],
    read: async () => (await chunks.next()).value,
    begin: (/** @type {number} */ status, /** @type {string[]} */ headers) => response.writeHead(status, headers),
    // The bytes are a view of the wasm's memory.
    send: (/** @type {Uint8Array} */ bytes) => response.write(bytes.slice()),
    end: () => response.end(),
    closed: new Promise((resolve) => response.once('close', resolve)),
  };
}

/**
 * @param {string} host
 * @param {number} port
 * @param {(request: ReturnType<typeof connection>) => void} onRequest
 */
async function listen(host, port, onRequest) {
  const { createServer } = await import('node:http');
  const server = createServer((request, response) => onRequest(connection(request, response)));
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, host, () => resolve(undefined)));
  return /** @type {import('node:net').AddressInfo} */ (server.address()).port;
}

/** @type {Set<NodeJS.WriteStream>} */
const written = new Set();

/**
 * @param {NodeJS.WriteStream} stream
 * @param {string} text
 */
function print(stream, text) {
  // A reader such as `head` may leave early.
  if (!written.has(stream)) written.add(stream.on('error', () => {}));
  stream.write(text);
}

/**
 * @param {string} model
 * @param {string[]} texts
 */
async function embed(model, texts) {
  const module = await import('./embeddings.js').catch(() => undefined);
  if (!module) throw new Error(`${model} runs here only with its runtime. Add that with: npm install onnxruntime-web`);
  return module.embed(model, texts, process.env.HF_ENDPOINT);
}

initSync({ module: fs.readFileSync(new URL('tabloom-cli_bg.wasm', import.meta.url)) });
const status = await main(process.argv.slice(2), {
  print: (/** @type {string} */ text) => print(process.stdout, text),
  printError: (/** @type {string} */ text) => print(process.stderr, text),
  isTerminal: (/** @type {number} */ descriptor) => require('node:tty').isatty(descriptor),
  variable: (/** @type {string} */ name) => process.env[name] || undefined,
  input: () => require('node:stream/consumers').text(process.stdin),
  interruption: () => new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve)),
  size: (/** @type {string} */ path) => stat(path)?.size,
  isFolder: (/** @type {string} */ path) => stat(path)?.isDirectory() ?? false,
  list: fs.readdirSync,
  read: fs.readFileSync,
  write,
  listen,
  readPdf: async (/** @type {Uint8Array} */ bytes) => (await import('./pdf.js')).readPdf(bytes),
  embed,
  runPython: async (/** @type {Parameters<import('../python/runner').Runner>[0]} */ script) => (await import('./python.js')).runInPyodide(script),
});
// Idle connections and the server would keep the process alive.
await Promise.all([...written].map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.exit(status);
