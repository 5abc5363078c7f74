import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { shortenImports } from '../../scripts/lib/shorten-imports.mjs';

const HASHED = '__wbg_log_0123456789abcdef';
const PLAIN = '__wbindgen_init';

const sized = (bytes) => [bytes.length, ...bytes];
const imported = (name) => [...sized(Buffer.from('glue')), ...sized(Buffer.from(name)), 0, 0];
const SECTIONS = { types: [1, ...sized([1, 0x60, 0, 0])], imports: [2, ...sized([2, ...imported(PLAIN), ...imported(HASHED)])], start: [8, ...sized([1])] };
/** Calls its second import when it starts. */
const WASM = Buffer.from([0, ...Buffer.from('asm'), 1, 0, 0, 0, ...Object.values(SECTIONS).flat()]);

function shortened(t, glueText) {
  const folder = mkdtempSync(join(tmpdir(), 'tabloom-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const [wasm, glue] = [join(folder, 'a.wasm'), join(folder, 'a.mjs')];
  writeFileSync(wasm, WASM);
  writeFileSync(glue, glueText);
  shortenImports(wasm, glue);
  return { module: new WebAssembly.Module(readFileSync(wasm)), glue };
}

test('a wasm with short imports still links to its glue', async (t) => {
  const { module, glue } = shortened(t, `export const calls = [], glue = { ${PLAIN}() {}, ${HASHED}: () => calls.push('log') };`);
  assert.deepEqual(WebAssembly.Module.imports(module).map(({ name }) => name), [PLAIN, '$1']);
  const supplied = await import(glue);
  new WebAssembly.Instance(module, supplied);
  assert.deepEqual(supplied.calls, ['log']);
});

test('an import that the glue lacks stops the build', (t) => {
  assert.throws(() => shortened(t, ''), /does not supply/);
});
