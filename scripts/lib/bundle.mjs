// Completes the folder that Trunk has put the wasm in. www/site/files.ts describes the list that it ends with.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { zipSync } from 'fflate';
import { fileListOfWorker } from '../../www/site/copy.js';
import { withSimdKernels } from './simd-kernels.mjs';
import { assets, classicScripts, common, firstVisit, lazyModules, manual, outdir } from './sources.mjs';

/** @typedef {import('../../www/site/files.js').SiteFile} SiteFile */

/** `help/` is a site of its own. */
const UNLISTED = /^(tabloom-setup\.zip|sw\.js|(files|chunks)\.json|help\/.*)$/;

/** @type {[RegExp, SiteFile['only']][]} */
const FEATURES = [
  [/^lazy\/wllama/, 'chat model'],
  [/^lazy\/(onnx\/|embedding-worker)/, 'embeddings'],
  [/^(lazy\/)?python\b/, 'python'],
  [/^lazy\/editor\./, 'steps'],
  [/^lazy\/(publish\.|exports\.|character-maps\/)/, 'screens'],
  [/^manual\//, 'screens'],
];
const ON_USE = /^lazy\/(wllama\/|onnx\/|embedding-worker|character-maps\/|pdf\.)|^(lazy\/)?python\b|^signed-in\.|^manual\/|\.txt$|^embed\.js$/;

const model = process.env.TABLOOM_MODEL ? copyModel(process.env.TABLOOM_MODEL) : null;
const define = { MODEL: JSON.stringify(model), OFFLINE: String(process.env.TABLOOM_OFFLINE !== 'no'), HELP: String(process.env.TABLOOM_HELP === 'yes') };
await Promise.all([build({ ...firstVisit, define }), build(lazyModules), build(manual), build(classicScripts)]);
for (const { path, source } of assets) cpSync(source, join(outdir, path), { recursive: true });
speedUp('lazy/wllama/wllama.wasm', 'i64');
speedUp('lazy/wllama/compat/wllama.wasm', 'i32');
// An empty one, so that a site with no setup of its own is not asked for a file that it lacks.
const setup = join(outdir, 'tabloom-setup.zip');
if (!existsSync(setup)) writeFileSync(setup, zipSync({}));

const partFeatures = featuresOfParts();
const paths = readdirSync(outdir, { recursive: true, encoding: 'utf8' }).map((path) => path.replaceAll('\\', '/'));
const kept = paths.filter((path) => statSync(join(outdir, path)).isFile() && !UNLISTED.test(path) && path !== model?.path).sort().map(describe);
writeFileSync(join(outdir, 'files.json'), JSON.stringify(model ? [...kept, model] : kept));
await build({ ...common, format: 'iife', entryPoints: { sw: 'www/worker/index.ts' }, banner: { js: fileListOfWorker(kept) } });

/**
 * @param {string} path a build of wllama in the site
 * @param {'i32' | 'i64'} pointer
 */
function speedUp(path, pointer) {
  writeFileSync(join(outdir, path), withSimdKernels(readFileSync(join(outdir, path)), pointer));
}

/**
 * @param {string} file
 * @returns {SiteFile}
 */
function copyModel(file) {
  const path = `models/${basename(file).replace(/(\.gguf)?$/i, '.gguf')}`;
  cpSync(file, join(outdir, path), { dereference: true });
  return { path, bytes: statSync(file).size, only: 'chat model' };
}

/**
 * @param {string} path
 * @returns {SiteFile}
 */
function describe(path) {
  const content = readFileSync(join(outdir, path));
  const only = partFeatures.get(basename(path, '.wasm')) ?? FEATURES.find(([paths]) => paths.test(path))?.[1];
  const keep = ON_USE.test(path) ? 'on use' : /^(lazy|assets|icons)\//.test(path) ? 'later' : 'at once';
  return { path, bytes: content.length, hash: `sha256-${createHash('sha256').update(content).digest('base64')}`, keep, only };
}

/**
 * For each wasm file by its name, the feature that alone loads it. A debug build has no parts.
 * @returns {Map<string | undefined, SiteFile['only']>}
 */
function featuresOfParts() {
  const list = join(outdir, 'chunks.json');
  if (!existsSync(list)) return new Map();
  /** @type {string[][]} */
  const chunks = JSON.parse(readFileSync(list, 'utf8'));
  const files = [...chunks, ...['screens', 'suites', 'panes'].map((part) => [`split_${part}`, part])];
  const optional = files.filter(([, users = '']) => /^((panes|screens|suites)(, |$))+$/.test(users));
  return new Map(optional.map(([name, users]) => [name, users?.includes('panes') ? 'steps' : 'screens']));
}
