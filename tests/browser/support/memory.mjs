// The memory pane, and a mock model for the samples that remember.
import { HeldReply } from '../../mock/held-reply.mjs';
import { button, messages, send } from './page.mjs';

export const pane = (page) => page.getByRole('complementary', { name: 'Memory' });
export const card = (page, name) => pane(page).getByRole('group', { name, exact: true });

export async function openPane(page) {
  await button(page, 'Memory').click();
  await pane(page).waitFor();
}

/** Chooses an entry of the pane's menu, and agrees. */
export async function act(page, label) {
  await button(page, 'Rebuild or forget').click();
  await button(pane(page), label).click();
  await button(page.getByRole('dialog'), label).click();
}

const JOBS = { notes: 'You take notes', summary: 'You keep the summary', memory: 'You write down' };

/** Of all that it is sent, it keeps only sentences of the form "My … is …." */
export class Model {
  /** The text of each request, by its job: `reply`, or one of JOBS. */
  asked = { reply: [], notes: [], summary: [], memory: [] };
  #next = {};

  constructor(mock) {
    mock.replies.push(...Array(500).fill((body) => this.#answer(body)));
  }

  /** The next request for this job gets `reply`, once that is released. */
  hold = (job, reply) => this.answerNext(job, new HeldReply(reply));
  answerNext = (job, reply) => (this.#next[job] = reply);

  #answer(body) {
    const text = body.messages.map(({ content }) => content).join('\n');
    const job = Object.keys(JOBS).find((job) => text.startsWith(JOBS[job])) ?? 'reply';
    const number = this.asked[job].push(text);
    const facts = [...new Set(text.match(/My \S+ is \S+\./g))].join(' ') || 'Small talk.';
    const usual = {
      reply: `Reply ${number}.`,
      memory: JSON.stringify({ title: `Memory ${number}`, summary: facts, entities: [], key_phrases: [] }),
    };
    const answer = this.#next[job] ?? usual[job] ?? facts;
    delete this.#next[job];
    return answer;
  }

  /** Sends each text and waits for its reply. Returns the last reply's request. */
  async say(page, ...texts) {
    for (const text of texts) {
      const reply = messages(page).getByText(`Reply ${this.asked.reply.length + 1}.`, { exact: true });
      await send(page, text);
      await reply.waitFor();
    }
    return this.asked.reply.at(-1);
  }
}

/** Messages that hold no fact, numbered `first` to `last`. */
export const filler = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => `Filler ${first + n}`);
