// As much of wasm's binary format as it takes to find a function, and to rewrite a section.
const HEADER_BYTES = 8;
const FUNCTION_NAMES = 1;

export const SECTION = { custom: 0, import: 2, code: 10 };
export const IMPORT = { function: 0, memory: 2 };

/**
 * The sections with this id, and for each a way to make `wasm` with other content in it.
 * @param {Buffer} wasm
 * @param {number} id
 */
function* sections(wasm, id) {
  const reader = new Reader(wasm.subarray(HEADER_BYTES));
  while (!reader.isAtEnd) {
    const isWanted = reader.number() === id;
    const [start, content, end] = [HEADER_BYTES + reader.at, reader.sized(), HEADER_BYTES + reader.at];
    /** @param {Buffer[]} parts */
    const replacedBy = (parts) => Buffer.concat([wasm.subarray(0, start), sized(Buffer.concat(parts)), wasm.subarray(end)]);
    if (isWanted) yield { content: new Reader(content), replacedBy };
  }
}

/**
 * @param {Buffer} wasm
 * @param {number} id of a section that it must have
 */
export function section(wasm, id) {
  const [found] = sections(wasm, id);
  if (!found) throw new Error(`The wasm has no section ${id}.`);
  return found;
}

/**
 * How many functions it imports. They have the first indexes, and no body.
 * @param {Buffer} wasm
 */
export function importedFunctions(wasm) {
  let count = 0;
  for (const { content: imports } of sections(wasm, SECTION.import)) {
    for (let left = imports.number(); left > 0; left--) {
      const [, name, kind] = [imports.sized(), imports.sized(), imports.number()];
      if (kind !== IMPORT.function && kind !== IMPORT.memory) throw new Error(`The wasm imports ${name}, which is neither a function nor a shared memory.`);
      // A function has a type. A shared memory has flags, a least size and a greatest.
      for (let numbers = kind === IMPORT.function ? 1 : 3; numbers > 0; numbers--) imports.number();
      if (kind === IMPORT.function) count++;
    }
  }
  return count;
}

/**
 * @param {Buffer} wasm
 * @returns {string[]} by the function's index
 */
export function functionNames(wasm) {
  const names = [];
  for (const { content } of sections(wasm, SECTION.custom)) {
    if (content.sized().toString() !== 'name') continue;
    while (content.number() !== FUNCTION_NAMES) content.sized();
    const entries = new Reader(content.sized());
    for (let left = entries.number(); left > 0; left--) names[entries.number()] = entries.sized().toString();
  }
  return names;
}

class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get isAtEnd() {
    return this.at >= this.bytes.length;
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
export function encoded(value) {
  return value < 128 ? Buffer.of(value) : Buffer.concat([Buffer.of(128 + (value % 128)), encoded(Math.floor(value / 128))]);
}

/** @param {Buffer} bytes */
export function sized(bytes) {
  return Buffer.concat([encoded(bytes.length), bytes]);
}
