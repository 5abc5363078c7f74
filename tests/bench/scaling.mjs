// Measures what ten times the input costs in the condition parser, the HTML stripper and the JSON printer.
//   scripts/bench scaling [--runs 9] [--kb 200]
// Each time is that of a whole turn, so a ratio near 10 is linear, and one near 100 is quadratic.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { chat, Engine, filesOf, replyOf } from '../package/support.mjs';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '9' }, kb: { type: 'string', default: '200' } } });

const lines = (line, count) => Array(count).fill(line).join('\n');
const numbers = (count, separator) => `${'['.repeat(100)}${Array(count).fill(1).join(separator)}${']'.repeat(100)}`;

// For n repeats of its pattern, each gives an input and the output that it must have.
const WORK = {
  condition: {
    comparisons: (n) => [`${"12.5 >= 3 AND kiwi == 'kiwi' OR ".repeat(n)}FALSE`, 'TRUE'],
    'deep brackets': (n) => [`${'(a AND '.repeat(n)}1${')'.repeat(n)}`, 'TRUE'],
    'unclosed brackets': (n) => [`${'('.repeat(n)}1`, 'FALSE'],
    'stray characters': (n) => [`'${'-é=! '.repeat(n)}"1`, 'TRUE'],
  },
  'html-stripped': {
    paragraphs: (n) => ['<p class="note">Some plain words.</p>\n'.repeat(n), lines('Some plain words.', n)],
    'unclosed elements': (n) => ['<div><b>x'.repeat(n), lines('x', n)],
    'unclosed tags': (n) => [`x${'<a b="c" d='.repeat(n)}`, 'x'],
    'unclosed comments': (n) => [`x${'<!-- -- >'.repeat(n)}`, 'x'],
    'unclosed script': (n) => [`x<script>${'</scrip <'.repeat(n)}`, 'x'],
    'lone < and &': (n) => ['<&'.repeat(n), '<&'.repeat(n)],
    entities: (n) => ['&amp;&#x41;&yuml;&no;'.repeat(n), '&Aÿ&no;'.repeat(n)],
  },
  json: {
    'a long list, 100 deep': (n) => [numbers(n, ','), numbers(n, ', ')],
  },
};

const nodeFor = (kind) =>
  kind === 'condition' ? { type: 'Conditional', condition: '{chat_user_prompt_last_one}' } : { type: 'WebFetch', url: 'http://shop.test/', outputFormat: kind };

/** The fastest of the runs, since other work on the machine only ever adds time. */
async function measure(kind, [input, output]) {
  const engine = new Engine({ files: filesOf([nodeFor(kind)]), user: 'demo', fetch: async () => new Response(input) });
  const times = [];
  for (let run = 0; run < +values.runs; run++) {
    const start = performance.now();
    const reply = await replyOf(chat(engine, kind === 'condition' ? input : 'Go.'));
    times.push(performance.now() - start);
    assert(reply === output, `${kind}: ${input.slice(0, 40)} gave ${reply.slice(0, 40)}`);
  }
  engine.free();
  return Math.min(...times);
}

const result = {};
for (const [kind, inputs] of Object.entries(WORK)) {
  for (const [name, make] of Object.entries(inputs)) {
    const repeats = Math.round((values.kb * 1000) / (make(2)[0].length - make(1)[0].length));
    // The large one goes first, and warms the code up for both.
    const large = await measure(kind, make(10 * repeats));
    const small = await measure(kind, make(repeats));
    result[`${kind}: ${name}`] = { [`${values.kb} KB, ms`]: +small.toFixed(2), 'ten times that, ms': +large.toFixed(2), ratio: +(large / small).toFixed(1) };
  }
}
console.table(result);
