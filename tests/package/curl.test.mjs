// CurlCommand and the real curl get the same arguments. A server on loopback says what each sent.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { Engine, chat, filesOf, replyOf } from './support.mjs';

const ROUTES = {
  '/missing': (response) => response.writeHead(404).end('No such mug.'),
  '/moved': (response) => response.writeHead(302, { location: '/here' }).end(),
  '/kept': (response) => response.writeHead(307, { location: '/here' }).end(),
  '/packed': (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('Unpacked: é')),
  '/broken': (response) => response.destroy(),
  '/slow': () => {},
};
const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = await text(request);
  if (ROUTES[url]) return ROUTES[url](response);
  const chosen = ['content-type', 'accept', 'authorization', 'x-note'].map((name) => [name, headers[name]]);
  response.setHeader('x-shop', 'open');
  response.end(JSON.stringify({ method, url, body, ...Object.fromEntries(chosen) }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
after(() => server.close().closeAllConnections());
const HOST = `127.0.0.1:${server.address().port}`;
const at = (path) => `http://${HOST}${path}`;

const real = (args) =>
  new Promise((resolve) => {
    execFile('curl', ['--disable', '--noproxy', '*', ...args], (error, stdout) => resolve({ stdout, returncode: error?.code ?? 0 }));
  });

async function ours(args) {
  const workflow = [{ type: 'CurlCommand', args, outputFormat: 'full', onError: 'return' }];
  const { stdout, returncode } = JSON.parse(await replyOf(chat(new Engine({ files: filesOf(workflow), user: 'demo' }), 'Go.')));
  return { stdout, returncode };
}

const CASES = [
  [at('/find?q=blue%20mug#top')],
  [`${HOST}/plain`],
  ['--url', at('/'), '--request', 'DELETE'],
  ['-s', '--', at('/')],
  ['-sSXPUT', '-dname=mug', at('/')],
  ['-d', 'a=1', '--data', 'b=é 2', '--data-binary', 'c\n', '--data-ascii', 'd', at('/')],
  ['-d', '', at('/')],
  ['-d', '-s', at('/')],
  ['--data-raw', '@home', at('/')],
  ['--data-urlencode', 'q=C# & é=1/~', '--data-urlencode', '=a=b', '--data-urlencode', 'two words', '--data-urlencode', 'to=a@b', at('/')],
  ['-G', '-d', 'a=1', '--data-urlencode', 'q=blue mug', at('/find?n=2#top')],
  ['-G', '-XPOST', '-d', 'a=1', at('/find')],
  ['--json', '{"size":', '--json', ' 2}', at('/')],
  ['--json', '[1]', '-H', 'accept: text/plain', '-H', 'Content-Type: application/ld+json', at('/')],
  ['-H', 'Content-Type: text/plain', '-d', 'a b&c', at('/')],
  ['-H', 'X-Note: one: 1', '--header', 'x-note:two', at('/')],
  ['-H', 'X-Note;', at('/')],
  ['-H', 'X-Note:', at('/')],
  ['-u', 'ada:pé:w', at('/')],
  ['-u', 'ada:pw', '-H', 'Authorization: Bearer own', at('/')],
  [`http://ada:p%40w@${HOST}/`],
  ['-sSL', at('/moved')],
  ['-L', '-d', 'a=1', at('/moved')],
  ['--location', '-d', 'a=1', at('/kept')],
  ['--compressed', at('/packed')],
  [at('/missing')],
  ['-fsS', at('/missing')],
  ['-m', '0', at('/')],
  ['-m', '0.2', at('/slow')],
];

for (const args of CASES) {
  test(`as curl: ${JSON.stringify(args).replace(HOST, 'host')}`, async () => {
    assert.deepEqual(await ours(args), await real(args));
  });
}

test('-i prints the status and the headers before the body', async () => {
  const parts = ({ stdout }) => {
    const [head, body] = stdout.split('\r\n\r\n');
    const [status, ...headers] = head.toLowerCase().split('\r\n');
    return [status.split(' ').slice(0, 2), headers.filter((line) => line.startsWith('x-')), body];
  };
  assert.deepEqual(parts(await ours(['-i', at('/')])), parts(await real(['-i', at('/')])));
});

test('a lost connection, and a redirect without -L, have exit code 7', async () => {
  for (const path of ['/broken', '/moved']) assert.deepEqual(await ours([at(path)]), { stdout: '', returncode: 7 }, path);
});
