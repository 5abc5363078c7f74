// node strip-panics.mjs FILE: makes each panic trap at once, so that wasm-opt can drop what builds its message.
// Only for a module without a panic hook, where a panic is the same trap and nobody sees the message.
import { rewrite } from './wasm-module.mjs';

/** Functions of the standard library that never return. */
const PANICS = new RegExp(
  String.raw`^(core|alloc)(\[\w+\])?::(panicking::|(\w+::)+(` +
    'unwrap_failed|expect_failed|slice_index_fail|slice_error_fail|len_mismatch_fail|panic_already_\\w+|' +
    String.raw`capacity_overflow|handle_error|handle_alloc_error)\b)`,
);
/** No locals, `unreachable`, `end`. */
const TRAP = Buffer.of(0x00, 0x00, 0x0b);
/** A `core::panic::Location` is the address and length of a path that ends in NUL, a line and a column. */
const LOCATION_BYTES = 16;
const SOURCE_PATH = /^[\w./+-]+\.rs\0$/;

rewrite(process.argv[2] ?? '', ({ functions, segments }) => {
  for (const panic of functions.filter(({ name }) => PANICS.test(name))) panic.body = TRAP;
  for (const segment of segments()) locations(segment).forEach((bytes) => bytes.fill(0));
});

/**
 * The places in the source that panics name, and their paths.
 * @param {{ address: number, bytes: Buffer }} segment
 */
function locations({ address, bytes }) {
  const found = [];
  for (let at = -address & 3; at + LOCATION_BYTES <= bytes.length; at += 4) {
    const [start, length] = [bytes.readUInt32LE(at) - address, bytes.readUInt32LE(at + 4)];
    const path = bytes.subarray(start, start + length + 1);
    if (start >= 0 && length < 256 && SOURCE_PATH.test(path.toString('latin1'))) {
      found.push(bytes.subarray(at, at + LOCATION_BYTES), path);
    }
  }
  return found;
}
