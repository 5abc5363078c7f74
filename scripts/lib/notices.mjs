// Gathers the licence of each crate and npm package whose code is in the site or in the package.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { assets, commandModules, firstVisit, lazyModules, outdir } from './sources.mjs';

/** @typedef {{ name: string, version: string, license: string, authors?: string[], folder: string }} Library */

const TARGET = 'wasm32-unknown-unknown';
const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const RUST = "The wasm also holds parts of Rust's standard library (MIT OR Apache-2.0), copyright the Rust Project Contributors.";
const LLAMA_CPP = 'The files in lazy/wllama/ are builds of llama.cpp (MIT), copyright the ggml authors, made with Emscripten (MIT). Tabloom has replaced some of their dot products.';
const PYODIDE =
  'The files in lazy/python/ are Pyodide, unchanged (MPL-2.0: https://mozilla.org/MPL/2.0/, source at https://github.com/pyodide/pyodide). It holds CPython and its standard library (PSF-2.0), copyright the Python Software Foundation.';

if (process.argv[2] === '--pkg') write('pkg', [RUST], [...crates('bindings,cli'), ...(await npmPackages([commandModules], []))]);
else write(outdir, [RUST, LLAMA_CPP, PYODIDE], [...crates('split'), ...(await npmPackages([firstVisit, lazyModules], assets))]);

/**
 * @param {string} feature
 * @returns {Library[]}
 */
function crates(feature) {
  /** @param {string[]} words */
  const cargo = (...words) => execFileSync('cargo', [...words, '--quiet', '--features', feature], { encoding: 'utf8', maxBuffer: Infinity });
  const tree = cargo('tree', '--target', TARGET, '--edges', 'normal,no-proc-macro', '--prefix', 'none');
  const linked = tree.split('\n').map((line) => line.split(' ', 2).join(' '));
  /** @type {{ packages: (Library & { manifest_path: string, source: string | null })[] }} */
  const { packages } = JSON.parse(cargo('metadata', '--format-version', '1', '--filter-platform', TARGET));
  return packages.filter(({ name, version, source }) => source && linked.includes(`${name} v${version}`)).map((it) => ({ ...it, folder: dirname(it.manifest_path) }));
}

/**
 * @param {import('esbuild').BuildOptions[]} builds
 * @param {{ source: string }[]} copied
 * @returns {Promise<Library[]>}
 */
async function npmPackages(builds, copied) {
  const bundles = await Promise.all(builds.map((options) => build({ ...options, write: false, metafile: true })));
  const sources = [...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)), ...copied.map(({ source }) => source)];
  const folders = sources.flatMap((source) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(source.replaceAll('\\', '/'))?.[0] ?? []);
  const libraries = folders.map((folder) => ({ ...JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')), folder }));
  return [...new Map(libraries.map((library) => [library.name, library])).values()];
}

/**
 * A text that several libraries share is given once, under all their names.
 * @param {string} folder
 * @param {string[]} remarks
 * @param {Library[]} libraries
 */
function write(folder, remarks, libraries) {
  /** @type {Map<string, { text: string, users: string[] }>} */
  const sections = new Map();
  for (const library of libraries) {
    for (const text of licenceTexts(library)) {
      const words = text.replace(/\s+/g, ' ');
      const section = sections.get(words) ?? { text, users: [] };
      section.users.push(`${library.name} ${library.version} (${library.license})`);
      sections.set(words, section);
    }
  }
  const opening = ['Tabloom is under MIT OR Apache-2.0. It includes these works of others.', ...remarks].join('\n');
  const body = [...sections.values()].map(({ text, users }) => `${users.join('\n')}\n\n${text}`);
  writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), `\ufeff${[opening, ...body].join(`\n\n${'='.repeat(80)}\n`)}\n`);
}

/** @param {Library} library */
function licenceTexts({ folder, authors = [] }) {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name));
  const texts = files.map(({ name }) => readFileSync(join(folder, name), 'utf8').trim());
  const by = authors.length > 0 ? ` Its authors: ${authors.join(', ')}.` : '';
  return texts.length > 0 ? texts : [`These ship no licence file. The terms are the standard ones of the licence named, given elsewhere in this file.${by}`];
}
