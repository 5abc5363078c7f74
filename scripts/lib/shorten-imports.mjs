// Gives the imports of a wasm short names. wasm-bindgen ends each name in a hash, which does not compress,
// and a first visit downloads it twice: in the wasm, and in the JavaScript beside it.
import { readFileSync, writeFileSync } from 'node:fs';

const HEADER_BYTES = 8;
const IMPORT_SECTION = 2;
const FUNCTION = 0;

/**
 * @param {string} wasmPath
 * @param {string} gluePath the JavaScript that supplies the imports
 */
export function shortenImports(wasmPath, gluePath) {
  const wasm = readFileSync(wasmPath);
  const reader = new Reader(wasm, HEADER_BYTES);
  while (reader.number() !== IMPORT_SECTION) reader.sized();
  const start = reader.at;
  const imports = new Reader(reader.sized(), 0);

  /** @type {Map<string, string>} */
  const shortNames = new Map();
  const count = imports.number();
  const section = [encoded(count)];
  for (let index = 0; index < count; index++) {
    const [module, name] = [imports.sized(), imports.sized().toString()];
    if (imports.number() !== FUNCTION) throw new Error(`${wasmPath} imports ${name}, which is no function.`);
    if (/^__w\w+_[\da-f]{16}$/.test(name) && !shortNames.has(name)) shortNames.set(name, `$${index}`);
    section.push(sized(module), sized(Buffer.from(shortNames.get(name) ?? name)), encoded(FUNCTION), encoded(imports.number()));
  }

  const glue = readFileSync(gluePath, 'utf8');
  const absent = [...shortNames.keys()].find((name) => !glue.includes(name));
  if (absent) throw new Error(`${gluePath} does not supply the import ${absent}.`);
  writeFileSync(gluePath, glue.replace(/\b__w\w+/g, (name) => shortNames.get(name) ?? name));
  writeFileSync(wasmPath, Buffer.concat([wasm.subarray(0, start), sized(Buffer.concat(section)), wasm.subarray(reader.at)]));
}

class Reader {
  /**
   * @param {Buffer} bytes
   * @param {number} at
   */
  constructor(bytes, at) {
    this.bytes = bytes;
    this.at = at;
  }

  /** An unsigned LEB128. */
  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their length. */
  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/**
 * @param {number} value
 * @returns {Buffer}
 */
function encoded(value) {
  return value < 128 ? Buffer.of(value) : Buffer.concat([Buffer.of(128 + (value % 128)), encoded(Math.floor(value / 128))]);
}

/** @param {Buffer} bytes */
function sized(bytes) {
  return Buffer.concat([encoded(bytes.length), bytes]);
}
