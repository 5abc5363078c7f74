// The interpreter's side of runner.ts.
import type { PyodideAPI } from 'pyodide';

export interface Request {
  source: string;
  args: string[];
}

/** A script's result. The first one is empty, and says that the interpreter has loaded. */
export type Response = string | { error: string };

export function serve(port: MessagePort, loading: Promise<PyodideAPI>): void {
  const respond = (result: Promise<string>) =>
    result.catch((error: unknown) => ({ error: error instanceof Error ? error.message : String(error) })).then((response) => port.postMessage(response satisfies Response));
  port.onmessage = ({ data }: MessageEvent<Request>) => respond(loading.then((pyodide) => invoke(pyodide, data)));
  void respond(loading.then(() => ''));
}

function invoke(pyodide: PyodideAPI, { source, args }: Request): string {
  const globals = pyodide.toPy({ __name__: 'script', __args__: args });
  try {
    return pyodide.runPython(`${source}\nstr(Invoke(*__args__))`, { globals });
  } finally {
    globals.destroy();
  }
}
