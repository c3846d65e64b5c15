// The ways to reach a server, so that one test can run on all of them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createServer } from 'skillway/server';
import { connect } from 'skillway/testing';
import { onTestFinished } from 'vitest';
import { bin } from '../support/command.js';

const MODERN = '2026-07-28';
export const eras = ['legacy', 'modern'];

/** A server that is closed when the running test ends. */
export function serve(options) {
  const server = createServer(options);
  onTestFinished(() => server.close());
  return server;
}

export async function clientOn(transport, { era = 'modern', ...options } = {}) {
  const mode = era === 'modern' ? { pin: MODERN } : 'legacy';
  const client = new Client({ name: 'test', version: '1' }, { ...options, versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

export const overHttp = (url, options) => clientOn(new StreamableHTTPClientTransport(new URL(url)), options);

export function overStdio(args, options) {
  const command = { command: process.execPath, args: [bin, 'serve', ...args], env: process.env, stderr: 'ignore' };
  return clientOn(new StdioClientTransport(command), options);
}

const ways = {
  memory: connect,
  http: async (server, options) => overHttp((await server.listen({ port: 0 })).url, options),
  fetch(server, options) {
    const fetch = (url, init) => server.fetch(new Request(url, init));
    return clientOn(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }), options);
  },
};

export const faces = Object.entries(ways).flatMap(([way, open]) =>
  eras.map((era) => ({ way, era, open: (server, options) => open(server, { era, ...options }) })),
);

/** Starts `skillway serve --http` on a free port. */
export async function serveCommand(args, env, cwd) {
  const options = { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] };
  const child = spawn(process.execPath, [bin, 'serve', '--http', '--port', '0', ...args], options);
  const exited = once(child, 'close');
  onTestFinished(() => child.kill() && exited);
  let stderr = '';
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => /Serving \d/.test((stderr += chunk)) && resolve());
    void exited.then(() => reject(new Error(stderr)));
  });
  return { child, exited, stderr, url: /http:\S+?\/mcp/.exec(stderr)[0] };
}

/** The `fetch` options of one request, as a client of that generation sends it. */
export function rpc(era, method, params = {}, { id = 1, headers, meta } = {}) {
  const envelope = era === 'modern' && {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const name = params.name ?? params.uri;
  return {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': envelope ? MODERN : '2025-11-25',
      ...(envelope && { 'mcp-method': method, ...(name && { 'mcp-name': name }) }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta: { ...envelope, ...meta } } }),
  };
}

export const textOf = (result) => result.content.map((block) => block.text).join('\n');

export const call = async (client, name, input) => textOf(await client.callTool({ name, arguments: input }));

/** The change notifications that reach a client from now on: `tools`, `prompts`, `resources`, or an updated URI. */
export async function hearChanges(client, era, uris = []) {
  const heard = [];
  for (const kind of ['tools', 'prompts', 'resources'])
    client.setNotificationHandler(`notifications/${kind}/list_changed`, () => void heard.push(kind));
  client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.push(params.uri));
  const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
  if (era === 'modern') await client.listen({ ...lists, resourceSubscriptions: uris });
  else for (const uri of uris) await client.subscribeResource({ uri });
  return heard;
}
