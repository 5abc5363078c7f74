import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chat, Engine, filesOf, node, replyOf } from '../package/support.mjs';
import { LLAMA, MODEL, OLLAMA, SLOW } from './support.mjs';

// The prompt asks for no JSON, so only the schema can bring it about.
const WORKFLOW = [node('How does the writer feel? {chat_user_prompt_last_one}', { structuredOutputFile: 'Mood' })];
const SCHEMA = {
  type: 'object',
  properties: { mood: { enum: ['happy', 'sad'] }, certain: { type: 'boolean' } },
  required: ['mood', 'certain'],
  additionalProperties: false,
};

for (const { name, url, apiType } of [LLAMA, OLLAMA]) {
  test(`a structured-output node gives JSON that fits its schema on ${name}`, SLOW, async (t) => {
    const files = filesOf(WORKFLOW, { endpoint: url, apiTypeConfigFileName: apiType, modelNameToSendToAPI: MODEL, apiKey: '' });
    files['Configs/StructuredOutputs/demo/Mood.json'] = JSON.stringify(SCHEMA);
    const reply = await replyOf(chat(new Engine({ files, user: 'demo' }), 'What a wonderful day!'));
    t.diagnostic(reply);

    const { mood, certain, ...rest } = JSON.parse(reply);
    assert.ok(SCHEMA.properties.mood.enum.includes(mood));
    assert.equal(typeof certain, 'boolean');
    assert.deepEqual(rest, {});
  });
}
