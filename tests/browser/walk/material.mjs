// What the walk types and picks, and the way to each screen.
import { file, zip } from '../support/setup.mjs';

export const NUMBERS = ['0', '1', '7', '0.9', '-5', '4096', '1e9', '99999999999999999999', '1.2.3', '-'];

export const TEXTS = [
  ...NUMBERS,
  '',
  ' ',
  'Hello',
  'My cat is Miso.',
  'Café 潮 👩‍👩‍👧 שלום',
  'one\ntwo\n',
  'word '.repeat(200),
  'drafts/X',
  '../a\\b:c',
  '<img src=x onerror=alert(1)>',
  '```js\nlet cut = (',
  '| a | b |\n| - | - |\n| $x^2$ | **c |',
  '{}',
  '[]',
  'null',
  '{"a": [1, {"b": ',
  '{"type": "Standard", "prompt": "{chat_user_prompt_last_one}", "endpointName": "My model"}',
  '[{"type": "StaticResponse", "content": "Fixed"}]',
  '{agent1Output}',
  '{text} {',
  '{{ messages[-1].content }}',
  '{% if agent1Output %}',
  '{% for x in range(3) %}{{ x / 0 }}{% endfor %}',
  'label: {{message}}',
  '[DiscussionId]walk[/DiscussionId]',
];

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const workflow = (prompt) => [{ title: 'Ask', type: 'Standard', prompt, endpointName: 'Elsewhere' }];

export const FILES = [
  file('notes.txt', 'High tide is at noon.'),
  file('Flow.json', workflow('One')),
  file('Flow.json', workflow('Two')),
  file('broken.json', '{"nodes": ['),
  file('rows.csv', 'message,team,__expected\nHi,a,regex: (\nBye,b,icontains: echo'),
  file('model.gguf', 'GGUF'),
  { ...file('dot.png', Buffer.from(PIXEL, 'base64')), mimeType: 'image/png' },
  zip({ 'Configs/Workflows/Zipped.json': workflow('Three') }),
];

export const KEYS = ['ArrowUp', 'ArrowDown', 'ArrowLeft', 'Backspace', 'Space', 'Shift+Tab', 'Shift+Escape', 'Control+Enter', 'Control+Shift+z', 'Control+Shift+o', 'Control+k', 'Control+/'];

const go = (hash) => (walk) => walk.go(hash);
const click = (name) => (walk) => walk.click(name);
const use = (workflow) => (walk) => walk.select('Workflow', workflow);
const say = (text) => async (walk) => (await walk.type('Message', text)) && walk.click('Send');
const connect = async (walk) => (await walk.type('Server address', walk.mock.url)) && walk.click('Connect');
const newChat = [go('#/chat'), connect];

/** `shows` is a selector. The `way` there may fail, since the walk can have removed or broken anything. */
export const SCREENS = {
  'first visit': { shows: '.welcome', way: [] },
  example: { shows: '.example .step', way: [go('#/example')] },
  chat: { shows: 'article', way: [...newChat, say('Hello'), say('Again')] },
  steps: { shows: '.steps .timeline', way: [...newChat, use('Think then answer'), say('Why?'), click('Steps')] },
  'memory pane': {
    shows: 'aside[aria-label=Memory]',
    way: [...newChat, use('Recall by search'), ...['My cat is Miso.', 'Filler', 'Filler'].map(say), click('Memory')],
  },
  'model panel': { shows: '.model-picker', way: [...newChat, click('Model: ')] },
  documents: { shows: '[aria-current][href="#/documents"]', way: [go('#/documents'), click('Add files')] },
  playground: { shows: '.playground', way: [go('#/playground')] },
  comparison: { shows: '.suite-results', way: [go('#/playground'), click('Compare')] },
  'workflow list': { shows: '.drop-zone', way: [go('#/workflows')] },
  'workflow editor': { shows: '.editor', way: [go('#/workflows'), click('Edit ')] },
  'publish dialog': { shows: 'dialog[aria-label="Make a site"]', way: [go('#/workflows'), click('Publish')] },
  settings: { shows: '[aria-current][href="#/settings"]', way: [go('#/settings')] },
};
