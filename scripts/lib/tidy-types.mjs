// Keeps the package's types to its API. wasm-bindgen also declares its own plumbing, with `any`.
import { readFileSync, writeFileSync } from 'node:fs';

const path = 'pkg/tabloom.d.ts';
const types = readFileSync(path, 'utf8')
  .replace(/^\/\* (tslint|eslint).*\n/gm, '')
  .replace(/^(export interface InitOutput {)[^]*?^}/m, '$1\n    readonly memory: WebAssembly.Memory;\n}');

// `Engine` has a `Symbol.dispose` method, which older targets do not know.
writeFileSync(path, `/// <reference lib="esnext.disposable" />\n${types}`);
