// The exports of other apps.
import { link } from './page.mjs';

export const listed = (page) => page.getByRole('navigation', { name: 'Chats' }).getByRole('link');

/** One of ChatGPT's conversations, as JSON. They are an hour apart. */
export function chatGptChat(number, length, filler = '') {
  const start = 1_700_000_000 + number * 3600;
  const node = (at) => ({
    parent: at > 0 ? `${number}-${at - 1}` : null,
    message: { author: { role: at % 2 ? 'assistant' : 'user' }, create_time: start + at, content: { content_type: 'text', parts: [`Message ${at} of ${number}.${filler}`] } },
  });
  const mapping = Object.fromEntries(Array.from({ length }, (_, at) => [`${number}-${at}`, node(at)]));
  return JSON.stringify({ title: `Chat ${number}`, create_time: start, conversation_id: `chat-${number}`, current_node: `${number}-${length - 1}`, mapping });
}

export const chatGptExport = (count, length) => `[${Array.from({ length: count }, (_, number) => chatGptChat(number, length))}]`;

/** Waits until the page says `words`. */
export async function importExports(page, files, words, options) {
  await link(page, 'Settings').click();
  await page.getByLabel('Restore from a file').setInputFiles(files);
  await page.getByText(words).waitFor(options);
}
