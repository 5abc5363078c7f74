// node rank-functions.mjs FILE: names each function after its place in an order that gzips well, for wasm-opt to sort by.
// gzip looks back only 32 KB, so the next function is always the one most like those just before it.
import { rewrite } from './wasm-module.mjs';

const PHRASE_BYTES = 6;
const WINDOW_BYTES = 16_000;
/** A phrase in more functions than this is in every window anyway. */
const COMMON = 1000;

/**
 * @typedef {{ holders: Candidate[], weight: number, inWindow: number }} Phrase
 * @typedef {{ code: { name: string, body: Buffer }, phrases: Phrase[], weight: number, weightInWindow: number }} Candidate
 */

rewrite(process.argv[2] ?? '', ({ functions }) => {
  const waiting = new Set(withPhrases(functions));
  /** @type {Candidate[]} */
  const window = [];
  let windowBytes = 0;
  for (let place = 0, next; (next = mostAlike(waiting)); place++) {
    next.code.name = `f${String(place).padStart(6, '0')}`;
    waiting.delete(next);
    for (let oldest; windowBytes + next.code.body.length > WINDOW_BYTES && (oldest = window.shift()); ) {
      windowBytes -= oldest.code.body.length;
      countInWindow(oldest, -1);
    }
    window.push(next);
    windowBytes += next.code.body.length;
    countInWindow(next, 1);
  }
});

/** @param {Candidate['code'][]} functions */
function withPhrases(functions) {
  /** @type {Map<number, Phrase>} */
  const phrases = new Map();
  /** @type {Candidate[]} */
  const candidates = functions.map((code) => ({ code, phrases: [], weight: 1, weightInWindow: 0 }));
  for (const candidate of candidates) {
    const { body } = candidate.code;
    for (let at = 0; at + PHRASE_BYTES <= body.length; at++) {
      const key = body.readUIntLE(at, PHRASE_BYTES);
      const phrase = phrases.get(key) ?? { holders: [], weight: 0, inWindow: 0 };
      phrases.set(key, phrase);
      if (phrase.holders.at(-1) !== candidate) phrase.holders.push(candidate);
    }
  }
  for (const phrase of phrases.values()) {
    if (phrase.holders.length < 2 || phrase.holders.length > COMMON) continue;
    // A rare phrase has few other chances to be near its like.
    phrase.weight = phrase.holders.length ** -0.5;
    for (const holder of phrase.holders) {
      holder.phrases.push(phrase);
      holder.weight += phrase.weight;
    }
  }
  return candidates;
}

/** @param {Candidate} candidate @param {1 | -1} change */
function countInWindow(candidate, change) {
  for (const phrase of candidate.phrases) {
    const wasIn = phrase.inWindow > 0;
    phrase.inWindow += change;
    if (wasIn && phrase.inWindow > 0) continue;
    for (const holder of phrase.holders) holder.weightInWindow += change * phrase.weight;
  }
}

/** @param {Set<Candidate>} candidates */
function mostAlike(candidates) {
  let best;
  for (const other of candidates) {
    if (!best || other.weightInWindow / other.weight > best.weightInWindow / best.weight) best = other;
  }
  return best;
}
