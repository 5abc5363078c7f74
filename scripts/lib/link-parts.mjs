// node link-parts.mjs SITE FOLDER: points the generated JavaScript in SITE at parts.js, and that at the wasm parts in FOLDER.
// It also minifies that JavaScript, and the names of the imports. The parts that use each chunk go in chunks.json, for bundle.mjs.
import { readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { patch } from './patch.mjs';
import { shortenImports } from './shorten-imports.mjs';

const [site, folder] = process.argv.slice(2);
const [glue, loader] = [`${site}/tabloom-page.js`, `${site}/parts.js`];
patch(glue, [[/from "\.\/__wasm_split\.js"/g, 'from "./parts.js"']]);
patch(loader, [[/new URL\("\.\//g, `new URL("./${folder}/`]]);
const chunks = [...readFileSync(loader, 'utf8').matchAll(/^\/\* (.*) \*\/\nconst __(chunk_\d+) /gm)].map(([, users, name]) => [name, users]);
if (chunks.length === 0) throw new Error('parts.js no longer says which parts use each chunk. Update the pattern in scripts/lib/link-parts.mjs.');
writeFileSync(`${site}/chunks.json`, JSON.stringify(chunks));
shortenImports(`${site}/tabloom-page_bg.wasm`, glue);
buildSync({ entryPoints: [glue, loader], outdir: site, allowOverwrite: true, minify: true, logLevel: 'error' });
