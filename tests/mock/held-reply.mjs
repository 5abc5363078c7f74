import { EventEmitter, once } from 'node:events';
import { chunksOf } from './wire.mjs';

/** A reply that the server sends only as far as the test has released it. */
export class HeldReply {
  #events = new EventEmitter();
  #released = 0;
  /** Resolves to the call, once the request has arrived. */
  arrived = once(this.#events, 'arrived').then(([call]) => call);
  /** Resolves to the call, once the response has ended. `call.aborted` says whether the client hung up. */
  closed = once(this.#events, 'closed').then(([call]) => call);

  constructor(reply) {
    this.reply = reply;
  }

  /** Lets `count` more chunks of text through. With no count, the reply runs to its end. */
  release(count = Infinity) {
    this.#released += count;
    this.#events.emit('released');
  }

  /** For the server: yields each frame of the response once it may be sent. */
  async *pace(call, response, frames) {
    this.#events.emit('arrived', call);
    response.on('close', () => this.#events.emit('closed', call));
    const chunks = frames.length > 1 ? chunksOf(this.reply) : [];
    let sent = 0;
    for (const frame of frames) {
      if (sent === chunks.length) await this.#until(Infinity);
      else if (frame.includes(JSON.stringify(chunks[sent]))) await this.#until(++sent);
      yield frame;
    }
  }

  async #until(count) {
    while (this.#released < count) await once(this.#events, 'released');
  }
}
