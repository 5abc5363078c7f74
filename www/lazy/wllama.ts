// Runs a GGUF model with wllama, from files of this site.
import { type CacheManager, type ChatCompletionChunk, type ChatCompletionParams, LogLevel, Wllama, WllamaRuntimeError } from '@wllama/wllama';
import { keepOffline } from '../site/keep';

/** The worker notices a cancelled call between two batches of the prompt. */
const BATCH_TOKENS = 64;

/** Larger machines count hyperthreads and slow cores, for which the other threads would wait. Without shared memory wllama uses one. */
const THREADS = Math.max(Math.min(navigator.hardwareConcurrency, 4), Math.floor(navigator.hardwareConcurrency / 2));

/** Flash attention converts float16 values one at a time, while plain attention uses the kernels in www/wllama/. */
const ON_CPU = { n_gpu_layers: 0, flash_attn: false };

/** Once the GPU has failed, models run on the CPU until a reload. */
let avoidsGpu = false;

const asset = (name: string) => new URL(`wllama/${name}`, import.meta.url).href;
const COMPAT_SCRIPT = asset('compat/wllama.js');
const ignore = () => {};

/** wllama's errors seldom say what llama.cpp objected to. Its log does. */
let complaints: string[] = [];

function complain(line: unknown): void {
  if (typeof line === 'string' && !line.startsWith('Stack trace')) complaints.push(line.trim());
}

/** A copy in memory of the build that this browser runs. */
interface Runtime {
  wasm: string;
  /** Only the compatible build has one of its own. */
  script?: { code: string };
  /** The addresses of its files in the site. */
  sources: string[];
}

let runtime: Runtime | undefined;

/** wllama waits for ever if its wasm fails to arrive, so it is only given one that has. */
export async function fetchRuntime(signal: AbortSignal): Promise<Runtime> {
  if (runtime) return runtime;
  const sources: string[] = [];
  const download = async (url: string) => {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`status ${response.status} for ${url}`);
    sources.push(url);
    return response;
  };
  const { wasmPath, compat } = create().getWorkerResources();
  const script = compat ? { code: await (await download(COMPAT_SCRIPT)).text() } : undefined;
  const bytes = await (await download(wasmPath)).arrayBuffer();
  if (!WebAssembly.validate(bytes)) throw new Error(`${wasmPath} is not WebAssembly that this browser runs`);
  runtime = { wasm: URL.createObjectURL(new Blob([bytes], { type: 'application/wasm' })), script, sources };
  return runtime;
}

/** `copy` takes the place of the site's files. */
function create(copy?: Runtime): Wllama {
  const wllama = new Wllama(
    { default: copy?.wasm ?? asset('wllama.wasm') },
    {
      logger: { debug: ignore, log: ignore, warn: complain, error: complain },
      // wllama's cache goes unused, and making it throws on a page served over plain http.
      cacheManager: {} as CacheManager,
    },
  );
  // The default for browsers that lack JSPI or 64-bit memory is a CDN.
  wllama.setCompat({ wasm: copy?.wasm ?? asset('compat/wllama.wasm'), worker: copy?.script ?? COMPAT_SCRIPT });
  return wllama;
}

/** `files` are one model, in order. Aborting `unload` ends the worker, during the load or after it. */
export async function load(files: Blob[], context: number, unload: AbortSignal): Promise<Model> {
  if (avoidsGpu || !(await hasGpu())) return start(files, context, unload, false);
  try {
    return await start(files, context, unload, true);
  } catch {
    unload.throwIfAborted();
    const model = await start(files, context, unload, false);
    avoidsGpu = true;
    return model;
  }
}

async function hasGpu(): Promise<boolean> {
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<unknown> } };
  return Boolean(await gpu?.requestAdapter().catch(() => null));
}

async function start(files: Blob[], context: number, unload: AbortSignal, usesGpu: boolean): Promise<Model> {
  const copy = await fetchRuntime(unload);
  unload.throwIfAborted();
  const wllama = create(copy);
  unload.addEventListener('abort', () => void wllama.exit());
  complaints = [];
  try {
    await wllama.loadModel(files, { n_ctx: context, n_batch: BATCH_TOKENS, n_parallel: 1, n_threads: THREADS, log_level: LogLevel.WARN, ...(usesGpu ? {} : ON_CPU) });
    unload.throwIfAborted();
    // wllama resolves also when llama.cpp refused the file.
    if (!wllama.getLoadedContextInfo().n_ctx) throw new Error(/error loading model: (.*)/.exec(complaints.join('\n'))?.[1] ?? 'it cannot be read');
    void keepOffline(...copy.sources);
    return new Model(wllama, usesGpu);
  } catch (error) {
    await wllama.exit();
    throw error;
  }
}

class Model {
  crashed = false;

  constructor(
    private readonly wllama: Wllama,
    private readonly usesGpu: boolean,
  ) {}

  get context(): number {
    const { n_ctx, n_ctx_train } = this.wllama.getLoadedContextInfo();
    return Math.min(n_ctx, n_ctx_train || n_ctx);
  }

  /** `body` is an OpenAI chat request. `emit` gets each chunk, or the whole reply, as JSON. `progress` gets the percentage of the prompt that is read. */
  async complete(body: string, emit: (json: string) => void, abortSignal: AbortSignal, progress: (percent?: number) => void): Promise<void> {
    const { stream, ...request } = { ...(JSON.parse(body) as ChatCompletionParams & { stream?: boolean }), abortSignal };
    const onData = (chunk: ChatCompletionChunk) => {
      const read = chunk.prompt_progress;
      progress(read && Math.floor((100 * (read.processed - read.cache)) / Math.max(1, read.total - read.cache)));
      if (!read) emit(JSON.stringify(chunk));
    };
    complaints = [];
    try {
      if (stream) await this.wllama.createChatCompletion({ ...request, stream, onData, return_progress: true });
      else emit(JSON.stringify(await this.wllama.createChatCompletion({ ...request, stream: false })));
    } catch (error) {
      this.crashed = error instanceof WllamaRuntimeError;
      avoidsGpu ||= this.crashed && this.usesGpu;
      throw this.crashed && complaints.length > 0 ? new Error(complaints.at(-1)) : error;
    }
  }
}
