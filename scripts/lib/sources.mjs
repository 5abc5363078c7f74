// What goes into the site and the package besides Rust: esbuild's bundles, and files that are copied.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

export const outdir = process.env.TRUNK_STAGING_DIR ?? 'dist';

/** @type {import('esbuild').BuildOptions} */
export const common = {
  outdir,
  bundle: true,
  format: 'esm',
  target: ['es2022', 'chrome111', 'firefox115', 'safari16.4'],
  minify: process.env.TRUNK_PROFILE !== 'debug',
  loader: { '.svg': 'dataurl', '.woff2': 'file' },
  assetNames: 'assets/[name]-[hash]',
  logLevel: 'warning',
};

/** @type {import('esbuild').BuildOptions} */
export const firstVisit = {
  ...common,
  entryPoints: { styles: 'www/styles/main.css', 'styles-on-use': 'www/styles/on-use.css', loader: 'www/loader.ts', site: 'www/site/index.ts', 'page-worker': 'www/page-worker.ts' },
  external: ['./tabloom-page.js'],
};

/** @type {import('esbuild').BuildOptions} */
export const lazyModules = {
  ...common,
  entryPoints: readdirSync('www/lazy').filter((name) => /(?<!\.d)\.ts$/.test(name)).map((name) => `www/lazy/${name}`),
  outbase: 'www',
  splitting: true,
  chunkNames: 'lazy/chunks/[name]-[hash]',
};

/** @type {import('esbuild').BuildOptions} */
export const classicScripts = {
  ...common,
  format: 'iife',
  minify: true,
  entryPoints: { embed: 'www/embed.ts', 'signed-in': 'www/signed-in.ts', 'lazy/python/worker': 'www/python/sandbox-worker.ts' },
};

/** @type {import('esbuild').BuildOptions} */
export const manual = { ...common, format: 'iife', entryPoints: ['www/manual/manual.css', 'www/manual/theme.ts'], outbase: 'www' };

/** @type {import('esbuild').BuildOptions} */
export const commandModules = {
  ...common,
  outdir: 'pkg',
  platform: 'node',
  entryPoints: ['www/package/pdf.ts', 'www/package/embeddings.ts', 'www/package/python.ts', 'www/package/python-worker.ts'],
  external: ['onnxruntime-web', 'pyodide'],
  // In Node, pdf.js warns that it has no canvas, which only drawing needs.
  define: { process: 'undefined' },
};

export const characterMaps = inPackage('pdfjs-dist/cmaps');

// Each entry is a path in the site and its source: `./a path in the project`, or `package/a path in it`.
/** @type {Record<string, string>} */
const written = JSON.parse(readFileSync('www/assets.json', 'utf8'));
export const assets = Object.entries(written).map(([path, source]) => ({ path, source: source.startsWith('./') ? source : inPackage(source) }));

/**
 * Unlike `require.resolve`, this reaches files that a package does not export.
 * @param {string} source
 */
function inPackage(source) {
  const folders = createRequire(import.meta.url).resolve.paths(source) ?? [];
  const found = folders.map((folder) => join(folder, source)).find(existsSync);
  if (!found) throw new Error(`www/assets.json names ${source}, which is in no installed package.`);
  return found;
}
