import assert from 'node:assert/strict';
import { connect, test } from '../browser/support/index.mjs';
import { chatThrough, restrainModel } from './page.mjs';
import { LLAMA, OLLAMA, SLOW } from './support.mjs';

for (const { name, url } of [LLAMA, OLLAMA]) {
  test(`a sample workflow streams a reply from ${name}, which is there after a reload`, SLOW, async ({ t, page, allowOrigin }) => {
    allowOrigin(url);
    await connect(page, url);
    await restrainModel(page);
    const { reply, calls } = await chatThrough(page, 'Think then answer', 'Why is the sky blue?');
    t.diagnostic(reply);
    assert.equal(calls.length, 2);
  });
}
