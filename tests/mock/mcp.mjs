// MCP servers of the official SDK on loopback, with the CORS headers that a page needs.
import { createHash, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { Server as OldServer } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';

export const KINDS = ['stateless', 'handshake', 'sse'];
export const said = (words) => ({ content: [{ type: 'text', text: words }] });
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

/** `run` gives a tool's result, and the rest is its definition. */
export const TOOLS = [
  {
    name: 'high_water',
    description: 'The time of high water in a port.',
    inputSchema: object({ port: { type: 'string', 'x-mcp-header': 'Port' } }),
    run: ({ port }) => said(`High water in ${port} is at 14:05.`),
  },
  { name: 'echo', inputSchema: { type: 'object' }, run: (given) => ({ ...said('Echoed.'), structuredContent: given }) },
  { name: 'wait', inputSchema: object({ ms: { type: 'integer' } }), run: ({ ms }) => sleep(ms, said(`Waited ${ms} ms.`), { ref: false }) },
  { name: 'fail', inputSchema: { type: 'object' }, run: () => ({ ...said('The gauge is broken.'), isError: true }) },
];

/** The headers that a server from before July 2026 lets a page send. */
const OLDER_HEADERS = 'content-type, authorization, mcp-session-id, mcp-protocol-version, last-event-id';

/**
 * `kind` is one of `KINDS`. It lists two tools to a page, and its first cursor is empty. `tools` may be changed while it runs.
 * With `token` it wants that bearer token, and with `signIn` one from its own authorization server, which approves at once.
 * `calls` lists the calls of tools, and `methods` every message. `restart` forgets its sessions, and `expire` its access tokens.
 */
export async function startMcp({ kind = 'stateless', tools = TOOLS.map((tool) => ({ ...tool })), token, signIn } = {}) {
  const state = { tools, calls: [], methods: [], sessions: new Map() };
  const serve = { stateless, handshake, sse }[kind](state);
  const authority = signIn && authorizationServer();
  const server = createServer(async (request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', kind === 'stateless' ? (request.headers['access-control-request-headers'] ?? '') : OLDER_HEADERS);
    response.setHeader('access-control-expose-headers', 'mcp-session-id, www-authenticate');
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const [url, body] = [new URL(request.url, origin), await text(request)];
    if (authority?.answer(url, body, response)) return;
    const sent = request.headers.authorization?.replace('Bearer ', '');
    if ((token && sent !== token) || (authority && !authority.tokens.has(sent))) {
      return response.writeHead(401, { 'www-authenticate': 'Bearer scope="tides"' }).end(`${sent} is no valid token`);
    }
    const message = body ? JSON.parse(body) : undefined;
    if (message) state.methods.push(message.method);
    await serve(request, response, message, url);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    url: `${origin}/mcp`,
    grants: authority?.grants,
    restart: () => state.sessions.clear(),
    expire: () => authority.tokens.clear(),
    close: () => server.close().closeAllConnections(),
  });
}

function serverOf(state, Class = Server, [list, call] = ['tools/list', 'tools/call']) {
  const server = new Class({ name: 'tides', version: '1.0.0' }, { capabilities: { tools: {} } });
  server.setRequestHandler(list, ({ params }) => {
    const start = params?.cursor === undefined ? 0 : Number(params.cursor || 2);
    const next = start === 0 ? '' : String(start + 2);
    return { tools: JSON.parse(JSON.stringify(state.tools.slice(start, start + 2))), nextCursor: start + 2 < state.tools.length ? next : undefined };
  });
  server.setRequestHandler(call, ({ params }) => {
    state.calls.push({ name: params.name, arguments: params.arguments });
    const tool = state.tools.find(({ name }) => name === params.name);
    if (!tool) throw new Error(`Unknown tool ${params.name}`);
    return tool.run(params.arguments);
  });
  return server;
}

const stateless = (state) => toNodeHandler(createMcpHandler(() => serverOf(state), { legacy: 'reject' }));

const handshake = (state) => async (request, response, message) => {
  const id = request.headers['mcp-session-id'];
  if (id && !state.sessions.has(id)) return response.writeHead(404).end();
  const transport = state.sessions.get(id) ?? new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => state.sessions.set(id, transport) });
  if (!id) await serverOf(state).connect(transport);
  await transport.handleRequest(request, response, message);
};

const sse = (state) => async (request, response, message, url) => {
  if (request.method === 'POST') return state.sessions.get(url.searchParams.get('sessionId'))?.handlePostMessage(request, response, message) ?? response.writeHead(404).end();
  const transport = new SSEServerTransport('/messages', response);
  state.sessions.set(transport.sessionId, transport);
  response.on('close', () => state.sessions.delete(transport.sessionId));
  await serverOf(state, OldServer, [ListToolsRequestSchema, CallToolRequestSchema]).connect(transport);
};

/** It checks PKCE, and takes each refresh token once. */
function authorizationServer() {
  const [tokens, refreshTokens, codes, grants] = [new Set(), new Set(), new Map(), []];
  const isValid = (form) =>
    form.get('grant_type') === 'refresh_token'
      ? refreshTokens.delete(form.get('refresh_token'))
      : codes.get(form.get('code')) === createHash('sha256').update(form.get('code_verifier')).digest('base64url');
  const routes = {
    '/.well-known/oauth-protected-resource/mcp': ({ origin }) => ({ resource: `${origin}/mcp`, authorization_servers: [origin] }),
    '/.well-known/oauth-authorization-server': ({ origin }) => ({
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      code_challenge_methods_supported: ['S256'],
    }),
    '/register': () => ({ client_id: 'client-1' }),
    '/token'(_, form) {
      if (!isValid(form)) return { error: 'invalid_grant' };
      const issued = { access_token: `access-${randomUUID()}`, refresh_token: `refresh-${randomUUID()}`, token_type: 'Bearer' };
      tokens.add(issued.access_token);
      refreshTokens.add(issued.refresh_token);
      grants.push(form.get('grant_type'));
      return issued;
    },
  };
  function answer(url, body, response) {
    const query = url.searchParams;
    if (url.pathname === '/authorize') {
      const code = randomUUID();
      codes.set(code, query.get('code_challenge'));
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${new URLSearchParams({ code, state: query.get('state') })}` }).end();
    }
    const json = routes[url.pathname]?.(url, new URLSearchParams(body));
    return json && response.writeHead(json.error ? 400 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  }
  return { tokens, grants, answer };
}
