// Each interface behind the same few calls, which throw what a user would be told: `body`, `file`, `count` (of a
// skill's files), `search` (the best id) and `complaints` (the diagnostics).
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { bin } from '../timing.js';

const HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const bodyOf = (main) => String(main).replace(/^---\n.*?\n---\n/s, '');
const complaintsOf = (cap) => async () => (await started(cap), cap.stderr);

async function started(cap) {
  while (!/Serving \d/.test(cap.stderr)) await setTimeout(5, undefined, { signal: cap.ended });
}

function library(spec, cap) {
  const child = cap.spawn([join(import.meta.dirname, 'library.js'), spec], 'ipc');
  async function call(...message) {
    child.send(message);
    const [{ result, error }] = await once(child, 'message');
    if (error) throw new Error(error);
    return result;
  }
  return {
    body: async (id) => (await call('load', id)).body,
    file: (id, path) => call('read', id, path),
    count: async (id) => (await call('files', id)).length,
    search: async (query) => (await call('search', query))[0].skill.id,
    complaints: async () => JSON.stringify(await call('diagnostics')),
  };
}

function commands(spec, cap) {
  async function run(...args) {
    const child = cap.spawn([bin, ...args]);
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (status !== 0) throw new Error(output + cap.stderr);
    return output;
  }
  const add = async (id) => (await run('add', spec, id, '--yes'), join(cap.home, '.agents/skills', id));
  const file = async (id, path) => readFileSync(join(await add(id), path));
  return {
    body: async (id) => bodyOf(await file(id, 'SKILL.md')),
    count: async (id) => readdirSync(await add(id)).length,
    search: async (query) => JSON.parse(await run('search', query, '--from', spec, '--json')).hits[0].id,
    complaints: () => run('check', spec).catch(({ message }) => message),
  };
}

/** `send` takes a request's JSON, and resolves to that of its answer. */
function mcp(send, cap) {
  let id = 0;
  async function ask(method, params) {
    const { result, error } = JSON.parse(await send(JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })));
    if (error || result.isError) throw new Error(error?.message ?? result.content[0].text);
    return result;
  }
  const tool = async (name, input) => (await ask('tools/call', { name, arguments: input })).content[0].text;
  async function file(id, path) {
    const [{ text, blob }] = (await ask('resources/read', { uri: `skill://${id}/${path}` })).contents;
    return blob ? Buffer.from(blob, 'base64') : Buffer.from(text);
  }
  return {
    ask,
    tool,
    file,
    body: async (id) => bodyOf(await file(id, 'SKILL.md')),
    count: async (id) => JSON.parse(await file(id, '_manifest')).files.length,
    search: async (query) => /skill:\/\/(\w+)/.exec(await tool('search_skills', { query }))[1],
    complaints: complaintsOf(cap),
  };
}

async function stdio(spec, cap) {
  const { stdin, stdout } = cap.spawn([bin, 'serve', spec]);
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  stdin.on('error', () => {});
  const face = mcp(async (json) => {
    stdin.write(`${json}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error('The server has ended.');
      if (!value.includes('"method":"notifications/')) return value;
    }
  }, cap);
  const clientInfo = { name: 'bench', version: '1' };
  await face.ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  return face;
}

async function listen(spec, cap) {
  cap.spawn([bin, 'serve', spec, '--http', '--port', '0']);
  await started(cap);
  return /http:\S+\/mcp/.exec(cap.stderr)[0];
}

async function http(spec, cap) {
  const url = await listen(spec, cap);
  const post = async (body, headers) =>
    (await fetch(url, { method: 'POST', headers: { ...HEADERS, ...headers }, body, duplex: 'half' })).text();
  return { ...mcp(post, cap), post };
}

async function routes(spec, cap) {
  const url = await listen(spec, cap);
  async function get(path) {
    const response = await fetch(new URL(`/api/${path}`, url));
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return response;
  }
  const json = async (path) => (await get(path)).json();
  return {
    body: async (id) => (await json(`skills/${id}`)).body,
    file: async (id, path) => Buffer.from(await (await get(`skills/${id}/files/${path}`)).arrayBuffer()),
    count: async (id) => (await json(`skills/${id}/files`)).files.length,
    search: async (query) => (await json(`search?q=${encodeURIComponent(query)}`)).results[0].id,
    complaints: complaintsOf(cap),
  };
}

export const faces = { library, commands, stdio, http, routes };
