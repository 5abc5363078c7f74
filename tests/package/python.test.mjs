// PythonModule on the package's own runner. tests/browser/python.test.mjs has the page's sandbox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInPyodide } from '../../pkg/python.js';
import { node, start } from './support.mjs';

const invoke = (more) => [{ type: 'PythonModule', module_path: 'scripts/main.py', ...more }];

async function run(t, workflow, files, { content = 'Hi', python = runInPyodide, signal } = {}) {
  const { engine } = await start(t, workflow, { files, python });
  return (await engine.run({ messages: [{ role: 'user', content }], signal })).reply;
}

const body = (...lines) => ({ 'scripts/main.py': `def Invoke(*args, **kwargs):\n    ${lines.join('\n    ')}\n` });

test('arguments become strings as Python prints them, and the output is str of the result', async (t) => {
  const given = { args: ['{chat_user_prompt_last_one}', 2.5, true, null, ['a']], kwargs: { n: 7 } };
  assert.equal(await run(t, invoke(given), body('return [args, kwargs]'), { content: 'é"' }), `[('é"', '2.5', 'True', 'None', "['a']"), {'n': '7'}]`);
  assert.equal(await run(t, invoke(), body('pass')), 'None');
});

test('a path from another machine finds its file, which imports its neighbours as they are now', async (t) => {
  const files = (word) => ({
    'other/main.py': 'def Invoke(): return "wrong"',
    'scripts/main.py': '\ufeffimport words\r\nfrom lib import marks\r\ndef Invoke():\r\n    return words.WORD + marks.MARK\r\n',
    'scripts/words.py': `WORD = "${word}"`,
    'scripts/lib/marks.py': `MARK = "${word[0]}"`,
  });
  assert.equal(await run(t, invoke({ module_path: 'C:\\Wilmer\\Scripts\\main.py' }), files('one')), 'oneo');
  assert.equal(await run(t, invoke({ module_path: '/home/me/scripts/main.py' }), files('two')), 'twot');
  await assert.rejects(run(t, invoke({ module_path: 'new/main.py' }), files('one')), /finds no file new\/main.py/);
});

test('DynamicModuleError gives its message as the output', async (t) => {
  const raising = body('from Middleware.workflows.tools.dynamic_module_loader import DynamicModuleError', 'raise DynamicModuleError("No tide today.", module_name="main", details={"a": 1})');
  assert.equal(await run(t, invoke(), raising), 'No tide today.');
});

test('any other exception names the file and the line', async (t) => {
  const cases = [
    [body('x = 1', 'return x / 0'), /node 1: scripts\/main.py, line 3: ZeroDivisionError: division by zero$/],
    [body('return ('), /scripts\/main.py, line 2: SyntaxError/],
    [body('import requests'), /line 2: ModuleNotFoundError: the package requests is not available/],
    [body('import json', 'json.loads("")'), /main.py, line 3: JSONDecodeError/],
    [body('raise SystemExit(3)'), /line 2: SystemExit: 3/],
    [body('return Invoke()'), /line 2: RecursionError/],
    [body('return "x" * 40_000_000'), /larger than the limit of 32 MB/],
    [{ 'scripts/main.py': 'def invoke(): pass' }, /scripts\/main.py has no function Invoke/],
  ];
  for (const [files, words] of cases) await assert.rejects(run(t, invoke(), files), words);
});

test('an endless loop ends at its timeout, and the next run works', async (t) => {
  await assert.rejects(run(t, invoke({ timeout: 0.5 }), body('while True: pass')), /Python was stopped after 0.5 seconds/);
  assert.equal(await run(t, invoke(), body('return "\\ud800"')), '?');
});

test("the package's runner refuses a model's code, and another runner gets it", async (t) => {
  const sandboxed = (script) => runInPyodide({ ...script, isFromModel: false });
  const cases = [
    [runInPyodide, 'print(1)', /^Error: a model's code is not run here/],
    [sandboxed, 'print("sum")\nsum(range(101))', /^sum\n5050$/],
    [sandboxed, 'print("so far")\nx = [][0]', /^Error: line 2: IndexError.*\nBefore that it printed:\nso far/],
    [sandboxed, 'x', /NameError/],
    [sandboxed, 'x = 1', /^\(no output\)$/],
  ];
  for (const [python, code, words] of cases) {
    const { engine, mock } = await start(t, [node('Go.', { useTools: [{ python: true }] })], { python });
    mock.replies.push({ toolCalls: [{ name: 'python', arguments: { code } }] });
    await engine.run({ messages: [{ role: 'user', content: 'Hi' }] });
    assert.match(mock.calls[1].body.messages.at(-1).content, words);
  }
});

test('without a runner the error names the option', (t) => assert.rejects(run(t, invoke(), body('pass'), { python: null }), /the option `python`/));
