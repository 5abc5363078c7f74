// wllama's published wasm multiplies quantized weights one at a time, which is four fifths of a model's time.
// This swaps those functions for the SIMD ones in www/wllama/. docs/development.md says how they are written.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import loadWabt from 'wabt';
import { encoded, functionNames, importedFunctions, SECTION, section, sized } from './wasm-bytes.mjs';

const FOLDER = new URL('../../www/wllama/', import.meta.url);
export const KERNELS = readdirSync(FOLDER).filter((name) => name.endsWith('.wat'));
const LOCAL = /\(local \$\w+ \w+\)/g;
/** Moves the sign, exponent and fraction to their places in a float32, and corrects the exponent's bias. */
const SPLAT_FLOAT16 = '(f32x4.mul (local.get $bias) (v128.and (local.get $mask) (i32x4.shr_s (v128.load16_splat offset=$2 (local.get $1)) (i32.const 3))))';

const wabt = await loadWabt();

/**
 * @param {Buffer} wasm a build of wllama
 * @param {'i32' | 'i64'} pointer the type of its memory's addresses
 */
export function withSimdKernels(wasm, pointer) {
  const { content: code, replacedBy } = section(wasm, SECTION.code);
  const bodies = Array.from({ length: code.number() }, () => code.sized());
  const [names, imported] = [functionNames(wasm), importedFunctions(wasm)];
  for (const file of KERNELS) {
    const index = names.indexOf(basename(file, '.wat'));
    if (index < 0) throw new Error(`wllama has no function for www/wllama/${file} to replace. Rename the file, or delete it.`);
    bodies[index - imported] = onlyBody(assemble(file, pointer));
  }
  return replacedBy([encoded(bodies.length), ...bodies.map(sized)]);
}

/**
 * A module that exports the kernel in this file as `dot`, and its `memory`.
 * @param {string} file
 * @param {'i32' | 'i64'} pointer
 */
export function assemble(file, pointer) {
  const kernel = readFileSync(new URL(file, FOLDER), 'utf8');
  const text = `(module (memory (export "memory") ptr 1)
    (func (export "dot") (param $n i32) (param $out ptr) (param ptr) (param $x ptr) (param ptr) (param $y ptr) (param ptr) (param i32)
      (local $sum v128) (local $mask v128) (local $bias v128) ${kernel.match(LOCAL)?.join(' ') ?? ''}
      (local.set $mask (i32x4.splat (i32.const 0x8fffe000)))
      (local.set $bias (f32x4.splat (f32.const 0x1p112)))
      ${kernel.replace(LOCAL, '')}
      (f32.store (local.get $out) (f32.add
        (f32.add (f32x4.extract_lane 0 (local.get $sum)) (f32x4.extract_lane 1 (local.get $sum)))
        (f32.add (f32x4.extract_lane 2 (local.get $sum)) (f32x4.extract_lane 3 (local.get $sum)))))))`;
  const expanded = text
    .replace(/\(advance (\$\w+) (\d+)\)/g, '(local.set $1 (ptr.add (local.get $1) (ptr.const $2)))')
    .replace(/\(f16\.splat (\$\w+) (\d+)\)/g, SPLAT_FLOAT16)
    .replace(/\bptr\b/g, pointer);
  return Buffer.from(wabt.parseWat(file, expanded, { memory64: true }).toBinary({}).buffer);
}

/** @param {Buffer} wasm */
function onlyBody(wasm) {
  const code = section(wasm, SECTION.code).content;
  code.number();
  return code.sized();
}
