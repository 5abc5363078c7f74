// node link-parts.mjs SITE FOLDER: points the generated JavaScript in SITE at parts.js, and that at the wasm parts in FOLDER.
// It also minifies that JavaScript, and the names of the imports.
import { buildSync } from 'esbuild';
import { patch } from './patch.mjs';
import { shortenImports } from './shorten-imports.mjs';

const [site, folder] = process.argv.slice(2);
patch(`${site}/tabloom-page.js`, [[/from "\.\/__wasm_split\.js"/g, 'from "./parts.js"']]);
patch(`${site}/parts.js`, [[/new URL\("\.\//g, `new URL("./${folder}/`]]);
const glue = `${site}/tabloom-page.js`;
shortenImports(`${site}/tabloom-page_bg.wasm`, glue);
buildSync({ entryPoints: [glue], outfile: glue, allowOverwrite: true, minify: true, logLevel: 'error' });
