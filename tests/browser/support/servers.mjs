// HTTP servers on free loopback ports.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const DIST = process.env.TABLOOM_DIST ?? join(ROOT, 'dist');

const TYPES = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
  '.webmanifest': 'application/manifest+json',
};

export async function listen(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** A request handler that serves folders, by the path of each, with no special headers, as a static host does. */
export const staticFiles = (folders) => (request, response) => {
  const path = posix.normalize(decodeURIComponent(new URL(request.url, 'http://site').pathname));
  const base = Object.keys(folders).find((base) => path.startsWith(base));
  const file = base && join(folders[base], path.replace(/\/$/, '/index.html').slice(base.length));
  if (!file || !existsSync(file) || !statSync(file).isFile()) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' }).end(readFileSync(file));
};

/** Serves a built site under a sub-path. */
export async function serveSite(folder = DIST) {
  if (!existsSync(join(folder, 'index.html'))) throw new Error(`${folder} holds no site. Run scripts/build first.`);
  const site = await listen(staticFiles({ '/some/path/': folder }));
  return { ...site, url: `${site.url}/some/path/` };
}
