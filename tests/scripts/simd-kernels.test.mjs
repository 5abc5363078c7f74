// Each kernel against a plain reading of its formats, on random bytes. tests/real/kernels.test.mjs holds them against wllama's own.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { assemble, KERNELS, withSimdKernels } from '../../scripts/lib/simd-kernels.mjs';

const range = (length, make) => Array.from({ length }, (_, index) => make(index));

function float16(bytes, at) {
  const bits = bytes.readUInt16LE(at);
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

function q4Value(block, index) {
  const group = index >> 5;
  const packed = (at) => block[4 + at];
  const factor = group < 4 ? packed(group) & 63 : (packed(group + 4) & 15) | ((packed(group - 4) >> 6) << 4);
  const minimum = group < 4 ? packed(group + 4) & 63 : (packed(group + 4) >> 4) | ((packed(group) >> 6) << 4);
  const bits = (block[16 + 32 * (group >> 1) + (index % 32)] >> (4 * (group % 2))) & 15;
  return float16(block, 0) * factor * bits - float16(block, 2) * minimum;
}

function q5Value(block, index) {
  const low = (block[6 + (index % 16)] >> (4 * (index >> 4))) & 15;
  return float16(block, 0) * (low + 16 * ((block.readUInt32LE(2) >>> index) & 1) - 16);
}

function q6Value(block, index) {
  const [half, quarter] = [index >> 7, (index >> 5) % 4];
  const low = (block[64 * half + (index % 64)] >> (4 * (quarter >> 1))) & 15;
  const high = (block[128 + 32 * half + (index % 32)] >> (2 * quarter)) & 3;
  return float16(block, 208) * block.readInt8(192 + (index >> 4)) * (low + 16 * high - 32);
}

const moderateFloat = (block) => block.writeFloatLE(block.readInt32LE(0) / 2 ** 31);

function withSums(block) {
  moderateFloat(block);
  const sum = (group) => range(16, (index) => block.readInt8(4 + 16 * group + index)).reduce((a, b) => a + b);
  range(16, (group) => block.writeInt16LE(sum(group), 260 + 2 * group));
}

/** `scales` are the places of float16 numbers, which are made finite and less than 2. `mend` makes random bytes a valid block. */
const FORMATS = {
  f16: { values: 1, bytes: 2, scales: [0], value: (block) => float16(block, 0) },
  f32: { values: 1, bytes: 4, mend: moderateFloat, value: (block) => block.readFloatLE(0) },
  q8_0: { values: 32, bytes: 34, scales: [0], value: (block, index) => float16(block, 0) * block.readInt8(2 + index) },
  q5_0: { values: 32, bytes: 22, scales: [0], value: q5Value },
  q4_K: { values: 256, bytes: 144, scales: [0, 2], value: q4Value },
  q6_K: { values: 256, bytes: 210, scales: [208], value: q6Value },
  q8_K: { values: 256, bytes: 292, mend: withSums, value: (block, index) => block.readFloatLE(0) * block.readInt8(4 + index) },
};

function randomRow({ values, bytes, scales = [], mend, value }, length, seed) {
  const blocks = range(length, (index) => createHash('shake256', { outputLength: bytes }).update(`${seed} ${index}`).digest());
  for (const block of blocks) {
    for (const at of scales) block[at + 1] &= 0xbf;
    mend?.(block);
  }
  return { bytes: Buffer.concat(blocks), values: blocks.flatMap((block) => range(values, (index) => value(block, index))) };
}

for (const file of KERNELS) {
  test(`${file} gives the dot product of two rows`, () => {
    const formats = file.match(/f16|f32|q\d_[0K]/g).map((name) => FORMATS[name]);
    const { dot, memory } = new WebAssembly.Instance(new WebAssembly.Module(assemble(file, 'i32'))).exports;
    const [heap, xAt, yAt] = [Buffer.from(memory.buffer), 10, 30_000];
    for (let seed = 0; seed < 100; seed++) {
      const [x, y] = formats.map((format, side) => randomRow(format, 1 + (seed % 11), `${seed} ${side}`));
      heap.set(x.bytes, xAt);
      heap.set(y.bytes, yAt);
      dot(x.values.length, 0, 0, xAt, 0, yAt, 0, 1);
      const total = (of) => x.values.reduce((sum, value, index) => sum + of(value * y.values[index]), 0);
      assert.ok(Math.abs(heap.readFloatLE(0) - total(Number)) <= 1e-6 * total(Math.abs), `seed ${seed}: ${heap.readFloatLE(0)} is not ${total(Number)}`);
    }
  });
}

test('a wasm that lacks a function to replace fails the build, and names the file', () => {
  assert.throws(() => withSimdKernels(assemble('ggml_vec_dot_f16_f32.wat', 'i32'), 'i32'), /no function for www\/wllama\/ggml_vec_dot_\w+\.wat/);
});
