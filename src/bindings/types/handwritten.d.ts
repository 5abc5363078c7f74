export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Plain data that survives `JSON.stringify`. Its contents are private to the engine. */
export interface State {
  version: number;
  [key: string]: Json;
}

export interface ToolCall {
  id?: string;
  type?: string;
  function: { name: string; arguments: string };
}

export type ContentPart = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

/** A message in OpenAI's shape. */
export interface Message {
  role: string;
  content: string | ContentPart[] | null;
  name?: string;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

/** What `run` and `preview` take: a `Message`, or any message of the `openai` package. */
export interface InputMessage extends Omit<Message, 'content' | 'tool_calls'> {
  /** Optional beside `tool_calls`. The engine reads only text and images, and leaves the other parts out. */
  content?: string | (ContentPart | { type: 'refusal' | 'input_audio' | 'file' })[] | null;
  /** The engine refuses the call of a custom tool: it knows only functions. */
  tool_calls?: (ToolCall | { id?: string; type: 'custom'; custom: { name: string; input: string } })[];
}

/** A model's call of an MCP server's tool. */
export interface ToolApproval {
  server: string;
  tool: string;
  arguments: { [key: string]: Json };
}

/** Python to run as a module. The runner calls its `Invoke` with `arguments`, and gives the string that it returns. */
export interface PythonScript {
  source: string;
  arguments: string[];
  /** The runner ends it after this long, not counting the interpreter's start. */
  timeoutMs: number;
  /** It runs code that a model has written. A runner that is no sandbox must refuse it. */
  isFromModel: boolean;
  /** Scripts may share an interpreter only if this is the same for them. */
  sandbox: string;
  /** Fires if the run is cancelled. */
  signal: AbortSignal;
}

export type PythonRunner = (script: PythonScript) => string | Promise<string>;

/** How users sign in to MCP servers. */
export interface OAuthOptions {
  /** Where an authorization server sends the user back to. */
  redirectUrl: string;
  /** Takes the user to `url`, and gives the whole address at which they came back. */
  authorize: (url: string) => string | Promise<string>;
  /** Keeps tokens by a server's address. Default: a new `Map`. */
  store?: { get(server: string): string | null | undefined; set(server: string, account: string): unknown };
}
