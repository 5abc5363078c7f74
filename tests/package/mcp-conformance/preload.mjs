// Loaded before the conformance suite. It keeps the suite's servers on loopback, and lets it start on Node 20.
import { register } from 'node:module';
import { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';

/** Only its other commands use `globSync`, which Node 20 lacks. */
export async function load(url, context, next) {
  const module = await next(url, context);
  return url.endsWith('/conformance/dist/index.js') ? { ...module, source: String(module.source).replace('globSync as', 'statSync as') } : module;
}

if (isMainThread) {
  register(import.meta.url);
  // `listen` with a host binds only after a lookup, and the suite reads its port at once.
  const bind = Server.prototype._listen2;
  Server.prototype._listen2 = function (_address, port, _family, ...rest) {
    return bind.call(this, '127.0.0.1', port, 4, ...rest);
  };
}
