// The samples, the model panel's settings and a tool loop, on a mock that refuses what each provider refuses.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { startMock } from '../mock/mock-llm.mjs';
import { PROVIDERS } from '../mock/strict/providers.mjs';
import { Engine, replyOf } from './support.mjs';

/** The API type that Connect gives each provider. */
const API_TYPES = {
  openai: 'OpenAI-Responses',
  anthropic: 'Anthropic',
  gemini: 'Gemini',
  openrouter: 'OpenRouter',
  deepseek: 'DeepSeek',
  mistral: 'Mistral',
  groq: 'Groq',
  vllm: 'vLLM',
  'lm-studio': 'LM-Studio',
  'llama.cpp': 'LlamaCppServer',
  koboldcpp: 'OpenAI-Extended',
  ollama: 'OllamaApiChat',
};
const PRESET_TYPES = ['OpenAiCompatibleApis', 'ClaudeMessages', 'LlamaCppServer', 'OllamaApiChat'];
const SAMPLERS = { temperature: 0.7, top_p: 0.9, top_k: 40, min_p: 0.05, presence_penalty: 0.1, seed: 7, stop: ['END'] };
/** Enough for the samples to trim their history and to write memories. */
const TURNS = 12;

const ROOT = fileURLToPath(new URL('../../www/samples', import.meta.url));
const paths = readdirSync(ROOT, { recursive: true }).filter((path) => path.endsWith('.json'));
const SAMPLES = Object.fromEntries(paths.map((path) => [path.replaceAll('\\', '/'), readFileSync(join(ROOT, path), 'utf8')]));
const WORKFLOWS = Object.keys(SAMPLES)
  .filter((path) => JSON.parse(SAMPLES[path]).nodes && !path.includes('/parts/'))
  .map((path) => path.match(/([^/]+)\.json$/)[1]);

const TOOLS = [{ type: 'function', function: { name: 'weather', parameters: { type: 'object', properties: { days: { type: 'integer', minimum: 1 } } } } }];
const CALL = { name: 'weather', arguments: { days: 2 } };
const WITH_TOOLS = { nodes: [{ endpointName: 'My model', preset: 'My model', prompt: '', allowTools: true }] };
const OWN_TOOLS = { nodes: [{ endpointName: 'My model', preset: 'My model', prompt: '', useTools: [{ workflow: 'weather', inputs: ['days'] }], maxToolRounds: 3 }] };

/** Gives a function that sends a request to the workflow, and waits for the nodes after its responder. */
function connect(t, { mock, apiType, model, samplers = {} }, workflow) {
  const endpoint = { endpoint: mock.url, apiTypeConfigFileName: apiType, modelNameToSendToAPI: model, maxContextTokenSize: 32768, presetSamplers: samplers };
  const written = {
    'Users/tabloom': { ...JSON.parse(SAMPLES['Configs/Users/tabloom.json']), customWorkflow: workflow },
    'Endpoints/tabloom/My model': endpoint,
    'Workflows/tabloom/With tools': WITH_TOOLS,
    'Workflows/tabloom/Own tools': OWN_TOOLS,
    'Workflows/tabloom/weather': [{ type: 'StaticResponse', content: 'Dry for {agent1Input} days.' }],
    ...Object.fromEntries(PRESET_TYPES.map((type) => [`Presets/${type}/tabloom/My model`, {}])),
  };
  const files = Object.fromEntries(Object.entries(written).map(([path, json]) => [`Configs/${path}.json`, JSON.stringify(json)]));
  const engine = new Engine({ files: { ...SAMPLES, ...files }, user: 'tabloom' });
  t.after(() => engine.free());
  return async (request) => {
    const response = await engine.fetch('http://tabloom.test/v1/chat/completions', { method: 'POST', body: JSON.stringify(request) });
    await engine.idle();
    return response;
  };
}

const user = (content) => ({ role: 'user', content });
const refusals = (mock) => mock.calls.filter((call) => call.refusal).map((call) => `${call.body.model}: ${call.refusal.body?.error.message}`);

for (const [strict, { models }] of Object.entries(PROVIDERS)) {
  const apiType = API_TYPES[strict];
  const start = async (t) => {
    const mock = await startMock({ strict, fallback: () => 'Noted.' });
    t.after(mock.close);
    return mock;
  };

  test(`${strict} accepts every request of every sample`, async (t) => {
    const mock = await start(t);
    assert.ok(WORKFLOWS.includes('Plain'));
    for (const workflow of WORKFLOWS) {
      const send = connect(t, { mock, apiType, model: models[0], samplers: SAMPLERS }, workflow);
      const messages = [{ role: 'system', content: 'Be brief. [DiscussionId]talk[/DiscussionId]' }];
      for (let turn = 1; turn <= TURNS; turn++) {
        messages.push(user(`Question ${turn}?`));
        messages.push({ role: 'assistant', content: await replyOf(send({ messages })) });
      }
    }
    assert.deepEqual(refusals(mock), []);
    const marksCache = mock.calls.some((call) => JSON.stringify(call.body).includes('cache_control'));
    assert.equal(marksCache, models[0].includes('claude'));
  });

  test(`each model of ${strict} accepts samplers, with thinking unset, off and on`, async (t) => {
    const mock = await start(t);
    for (const model of models) {
      // Connect asks Ollama which of its models think, and offers the switch only for those.
      for (const thinkingMode of model === 'llama3.2' ? [undefined] : [undefined, 'off', 'on']) {
        const send = connect(t, { mock, apiType, model, samplers: { ...SAMPLERS, thinkingMode } }, 'Extract an event');
        await replyOf(send({ messages: [user('Lunch at noon.')] }));
      }
    }
    assert.deepEqual(refusals(mock), []);
  });

  test(`each model of ${strict} accepts every round of a node's own tools`, async (t) => {
    const mock = await start(t);
    for (const model of models) {
      const send = connect(t, { mock, apiType, model, samplers: model === 'llama3.2' ? {} : { thinkingMode: 'on' } }, 'Own tools');
      mock.replies.push({ toolCalls: [CALL, { name: 'weather', arguments: { days: 3 } }] }, { toolCalls: [{ name: 'weather', arguments: {} }] });
      assert.equal(await replyOf(send({ messages: [user('Rain?')] })), 'Noted.');
      assert.match(JSON.stringify(mock.calls.at(-1).body), /Dry for 2 days.*Dry for 3 days.*is missing/);
      assert.equal(mock.calls.at(-1).body.tools, undefined);
    }
  });

  test(`each model of ${strict} accepts a tool's result, and a forced call`, async (t) => {
    const mock = await start(t);
    for (const model of models) {
      const samplers = model === 'llama3.2' ? {} : { thinkingMode: 'on' };
      const send = connect(t, { mock, apiType, model, samplers }, 'With tools');
      const call = async (tool_choice) => {
        mock.replies.push((body) => (body.tools ? { toolCalls: [CALL] } : JSON.stringify(CALL)));
        const { choices, error } = await (await send({ messages: [user('Rain?')], tools: TOOLS, tool_choice })).json();
        assert.ifError(error?.message);
        const [{ id, type, function: called }] = choices[0].message.tool_calls;
        assert.deepEqual(called, { name: 'weather', arguments: '{"days":2}' });
        return { id, type, function: called };
      };

      // Like many clients, this one sends back no more of a call than its id, type and function.
      const made = await call('auto');
      const messages = [user('Rain?'), { role: 'assistant', tool_calls: [made] }, { role: 'tool', tool_call_id: made.id, content: 'No.' }];
      assert.equal(await replyOf(send({ messages, tools: TOOLS })), 'Noted.');
      await call({ type: 'function', function: { name: 'weather' } });
    }
  });
}

test('the strict mock refuses requests that are not fitted to the provider', async (t) => {
  const hello = { messages: [user('Hello.')] };
  const unsigned = { id: 'a', type: 'function', function: { name: 'weather', arguments: '{}' } };
  const afterCall = { messages: [user('Rain?'), { role: 'assistant', tool_calls: [unsigned] }, { role: 'tool', tool_call_id: 'a', content: 'No.' }] };
  const cases = [
    ['openai', 'OpenAI-Hosted', {}, { ...hello, tools: TOOLS }, /Function tools with reasoning_effort/],
    ['anthropic', 'Claude', { temperature: 0.7 }, hello, /'temperature' is not supported/],
    ['anthropic', 'Claude', {}, { ...hello, tools: TOOLS, tool_choice: 'required' }, /forced call/],
    ['anthropic', 'Claude', {}, afterCall, /thinking block/],
    ['gemini', 'Open-AI-API', {}, afterCall, /thought_signature/],
    ['deepseek', 'Open-AI-API', {}, afterCall, /reasoning_content/],
    ['mistral', 'Open-AI-API', {}, hello, /stream_options/],
    ['vllm', 'Open-AI-API', {}, { messages: [user('One.'), user('Two.')] }, /must alternate/],
  ];
  for (const [strict, apiType, samplers, request, complaint] of cases) {
    const mock = await startMock({ strict });
    t.after(mock.close);
    const send = connect(t, { mock, apiType, model: PROVIDERS[strict].models[0], samplers }, 'With tools');
    await assert.rejects(replyOf(send(request)), complaint);
  }
});
