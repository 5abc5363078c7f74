import assert from 'node:assert/strict';
import { test } from 'node:test';
import OpenAI from 'openai';
import { node, start } from './support.mjs';

const TWO_STEPS = [node('Plan: {chat_user_prompt_last_one}'), node('Do: {agent1Output}')];
const REQUEST = { model: 'demo', messages: [{ role: 'user', content: 'Hello.' }] };

async function connect(t, workflow) {
  const { engine, mock } = await start(t, workflow);
  const client = new OpenAI({ fetch: engine.fetch, baseURL: 'http://tabloom.test/v1', apiKey: 'unused', maxRetries: 0 });
  return { client, mock };
}

test('the client lists the models', async (t) => {
  const { client } = await connect(t, TWO_STEPS);
  const { data } = await client.models.list();
  assert.deepEqual(data.map((model) => model.id), ['demo']);
});

test('the client gets a whole reply', async (t) => {
  const { client, mock } = await connect(t, TWO_STEPS);
  const { choices } = await client.chat.completions.create(REQUEST);
  assert.equal(choices[0].message.content, 'Echo: Do: Echo: Plan: Hello.');
  assert.equal(choices[0].finish_reason, 'stop');
  assert.equal(mock.calls.length, 2);
});

test('the client gets each piece of a streamed reply before the next is sent', async (t) => {
  const { client, mock } = await connect(t, TWO_STEPS);
  mock.replies.push('A plan.');
  const held = mock.hold({ chunks: ['First.', ' Second.'] });
  held.release(1);

  const stream = client.chat.completions.stream(REQUEST);
  assert.equal(await stream.emitted('content'), 'First.');
  held.release();
  assert.equal(await stream.finalContent(), held.reply.chunks.join(''));
});

for (const stream of [false, true]) {
  test(`the client throws the server's complaint, with stream ${stream}`, async (t) => {
    const { client, mock } = await connect(t, TWO_STEPS);
    mock.replies.push({ status: 401, body: { error: { message: 'That key has expired.' } } });
    const read = async () => {
      const reply = await client.chat.completions.create({ ...REQUEST, stream });
      for await (const chunk of reply) assert.ok(!chunk.choices[0]?.delta.content);
    };
    await assert.rejects(read, (error) => error instanceof OpenAI.APIError && error.message.includes('That key has expired.'));
  });
}
