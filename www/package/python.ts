// `tabloom/python`: Pyodide on a thread of Node's. That is no sandbox, so it runs only the setup's own modules.
import { MessageChannel, Worker } from 'node:worker_threads';
import { type Interpreter, readiness, type Runner, runnerOf } from '../python/runner';

async function start(signal: AbortSignal): Promise<Interpreter> {
  const { port1, port2 } = new MessageChannel();
  // An empty environment keeps the process's keys out of `os.environ`.
  const worker = new Worker(new URL('python-worker.js', import.meta.url), { workerData: port2, transferList: [port2], env: {}, execArgv: [] });
  const port = port1 as unknown as MessagePort;
  const end = () => void worker.terminate();
  await readiness(port, signal).catch((error: unknown) => {
    end();
    throw error;
  });
  return { port, end, setBusy: (isBusy) => [worker, port1].forEach((it) => (isBusy ? it.ref() : it.unref())) };
}

const run = runnerOf(start);

export const runInPyodide: Runner = async (script) => {
  if (script.isFromModel) throw new Error("a model's code is not run here, since Python in Node is no sandbox. The page runs it.");
  return run(script);
};
