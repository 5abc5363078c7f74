// Gives the imports of a wasm short names. wasm-bindgen ends each name in a hash, which does not compress,
// and a first visit downloads it twice: in the wasm, and in the JavaScript beside it.
import { readFileSync, writeFileSync } from 'node:fs';
import { encoded, IMPORT, SECTION, section, sized } from './wasm-bytes.mjs';

/**
 * @param {string} wasmPath
 * @param {string} gluePath the JavaScript that supplies the imports
 */
export function shortenImports(wasmPath, gluePath) {
  const { content: imports, replacedBy } = section(readFileSync(wasmPath), SECTION.import);

  /** @type {Map<string, string>} */
  const shortNames = new Map();
  const count = imports.number();
  const parts = [encoded(count)];
  for (let index = 0; index < count; index++) {
    const [module, name] = [imports.sized(), imports.sized().toString()];
    if (imports.number() !== IMPORT.function) throw new Error(`${wasmPath} imports ${name}, which is no function.`);
    if (/^__w\w+_[\da-f]{16}$/.test(name) && !shortNames.has(name)) shortNames.set(name, `$${index}`);
    parts.push(sized(module), sized(Buffer.from(shortNames.get(name) ?? name)), encoded(IMPORT.function), encoded(imports.number()));
  }

  const glue = readFileSync(gluePath, 'utf8');
  const absent = [...shortNames.keys()].find((name) => !glue.includes(name));
  if (absent) throw new Error(`${gluePath} does not supply the import ${absent}.`);
  writeFileSync(gluePath, glue.replace(/\b__w\w+/g, (name) => shortNames.get(name) ?? name));
  writeFileSync(wasmPath, replacedBy(parts));
}
