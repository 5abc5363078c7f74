// Reads and writes as much of a wasm module as the build changes: function bodies, their names, and the data.
import { readFileSync, writeFileSync } from 'node:fs';

const HEADER_BYTES = 8;
const SECTION = { custom: 0, code: 10, data: 11 };
const FUNCTION_NAMES = 1;

/** @typedef {{ id: number, bytes: Buffer }} Section */

class Reader {
  at = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** A LEB128 number that is not negative. */
  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  sized() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }

  /** @template T @param {(reader: Reader) => T} item */
  list(item) {
    return Array.from({ length: this.number() }, () => item(this));
  }

  /** @returns {Section[]} */
  sections() {
    const sections = [];
    while (this.at < this.bytes.length) sections.push({ id: this.number(), bytes: this.sized() });
    return sections;
  }
}

/** @param {number} value @returns {Buffer} */
const number = (value) => (value < 128 ? Buffer.of(value) : Buffer.of((value % 128) + 128, ...number(value >>> 7)));
/** @param {Buffer} bytes */
const sized = (bytes) => Buffer.concat([number(bytes.length), bytes]);
/** @param {Buffer[]} items */
const list = (items) => Buffer.concat([number(items.length), ...items]);
/** @param {Section} section */
const written = ({ id, bytes }) => Buffer.concat([number(id), sized(bytes)]);

const NAME_SECTION = sized(Buffer.from('name'));
/** @param {Section} section */
const holdsNames = ({ id, bytes }) => id === SECTION.custom && NAME_SECTION.equals(bytes.subarray(0, NAME_SECTION.length));

/**
 * @typedef {object} Module
 * @property {{ name: string, body: Buffer }[]} functions Those that it defines.
 * @property {() => { address: number, bytes: Buffer }[]} segments Views of its data.
 */

/**
 * Lets `change` rename functions, replace their bodies and overwrite data, and saves the result.
 * @param {string} path
 * @param {(module: Module) => void} change
 */
export function rewrite(path, change) {
  const file = readFileSync(path);
  const sections = new Reader(file.subarray(HEADER_BYTES)).sections();
  /** @param {Section[]} among @param {number} id */
  const open = (among, id) => new Reader(among.find((section) => section.id === id)?.bytes ?? list([]));

  const imported = WebAssembly.Module.imports(new WebAssembly.Module(file)).filter(({ kind }) => kind === 'function').length;
  const nameParts = sections.filter(holdsNames).flatMap(({ bytes }) => new Reader(bytes.subarray(NAME_SECTION.length)).sections());
  const names = new Map(open(nameParts, FUNCTION_NAMES).list((entry) => [entry.number(), entry.sized().toString()]));
  const bodies = open(sections, SECTION.code).list((code) => code.sized());
  const functions = bodies.map((body, index) => ({ name: names.get(imported + index) ?? '', body }));
  change({ functions, segments: () => open(sections, SECTION.data).list(segment) });

  const code = list(functions.map(({ body }) => sized(body)));
  const newNames = list(functions.map(({ name }, index) => Buffer.concat([number(imported + index), sized(Buffer.from(name))])));
  const changed = sections
    .filter((section) => !holdsNames(section))
    .map((section) => (section.id === SECTION.code ? { ...section, bytes: code } : section))
    .concat({ id: SECTION.custom, bytes: Buffer.concat([NAME_SECTION, written({ id: FUNCTION_NAMES, bytes: newNames })]) });
  writeFileSync(path, Buffer.concat([file.subarray(0, HEADER_BYTES), ...changed.map(written)]));
}

/** @param {Reader} data */
function segment(data) {
  const [mode, instruction, address] = [data.number(), data.number(), data.number(), data.number()];
  if (mode !== 0 || instruction !== 0x41) throw new Error('a data segment has no constant address');
  return { address, bytes: data.sized() };
}
