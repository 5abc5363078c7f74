// Runs scripts one after another in an interpreter on another thread. The page and the package each say how one starts.
import type { PythonScript } from '../../src/bindings/types/handwritten';
import type { Request, Response } from './serve';

/** An idle interpreter is ended after this long, which frees its memory. */
const IDLE_MS = 5 * 60_000;

export type Runner = (script: PythonScript) => Promise<string>;

export interface Interpreter {
  port: MessagePort;
  /** Stops it, even in an endless loop. */
  end(): void;
  /** In Node, an idle one must not keep the process alive. */
  setBusy?(isBusy: boolean): void;
}

export function runnerOf(start: (signal: AbortSignal) => Promise<Interpreter>): Runner {
  let warm: { sandbox: string; interpreter: Interpreter } | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let idle: ReturnType<typeof setTimeout> | undefined;
  const end = () => {
    warm?.interpreter.end();
    warm = undefined;
  };

  async function run(script: PythonScript): Promise<string> {
    script.signal.throwIfAborted();
    clearTimeout(idle);
    if (warm?.sandbox !== script.sandbox) end();
    const { interpreter } = (warm ??= { sandbox: script.sandbox, interpreter: await start(script.signal) });
    interpreter.setBusy?.(true);
    try {
      return await send(interpreter.port, script);
    } catch (error) {
      end();
      throw error;
    } finally {
      interpreter.setBusy?.(false);
      idle = setTimeout(end, IDLE_MS);
      idle.unref?.();
    }
  }

  return (script) => {
    const result = queue.then(() => run(script));
    queue = result.catch(() => {});
    return result;
  };
}

/** A script can take its interpreter over, so nothing that comes back may put off the timeout. */
function send(port: MessagePort, { source, arguments: args, timeoutMs, signal }: PythonScript): Promise<string> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<string>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    timer = setTimeout(() => reject(new Error(`Python was stopped after ${timeoutMs / 1000} seconds. Look for an endless loop, or raise the timeout.`)), timeoutMs);
    port.onmessage = ({ data }: MessageEvent<Response>) => (typeof data === 'string' ? resolve(data) : reject(new Error(`Python broke down: ${data?.error}`)));
    port.postMessage({ source, args } satisfies Request);
  }).finally(() => clearTimeout(timer));
}

/** Resolves once `serve` has loaded the interpreter at the other end of `port`. */
export function readiness(port: MessagePort, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    port.onmessage = ({ data }: MessageEvent<Response>) => (typeof data === 'string' ? resolve() : reject(new Error(`Python did not start: ${data.error}`)));
  });
}
