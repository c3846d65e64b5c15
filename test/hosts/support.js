import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { bin, skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

export const library = {
  'skills/pdf/SKILL.md': skillText('pdf', 'Merges and splits PDF files.', { body: 'Use the page tool.\n' }),
  'skills/pdf/notes/a b.md': 'Pages count from one.\r\n',
};

/** A project and an empty home folder, on a machine with no host on its `PATH`. */
export function workspace(files = {}, homeFiles = {}) {
  const [root, home] = [folder(files), folder(homeFiles)];
  const place = { HOME: home, USERPROFILE: home, PATH: home, CODEX_HOME: '', CLAUDE_CONFIG_DIR: '', COPILOT_HOME: '' };
  const run = (args, env, input) => skillway(args, { cwd: root, env: { ...place, ...env }, input });
  return {
    root,
    home,
    run,
    json: async (args, env) => JSON.parse((await run([...args, '--json'], env)).stdout),
    read: (path) => readFileSync(join(root, path), 'utf8'),
  };
}

/** Every file, link and folder under `root`, byte for byte. */
export function snapshot(root) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
    return stats.isFile() ? readFileSync(path, 'latin1') : 'folder';
  };
  return Object.fromEntries(readdirSync(root, { recursive: true }).map((path) => [path, describe(join(root, path))]));
}

/** Serves `files` over HTTP until the test ends. Resolves to the URL. */
export async function served(files, args = []) {
  const server = spawn(process.execPath, [bin, 'serve', folder(files), '--http', '--port', '0', ...args]);
  const exit = once(server, 'exit');
  onTestFinished(() => server.kill() && exit);
  let said = '';
  return new Promise((resolve, reject) => {
    server.stderr.on('data', (chunk) => {
      const url = /http:\/\/\S+\/mcp/.exec((said += chunk))?.[0];
      if (url) resolve(url);
    });
    void exit.then(() => reject(new Error(said)));
  });
}

/** Answers MCP requests over HTTP from `results`, by method, until the test ends. Resolves to the URL. */
export async function mockServer(results, { token } = {}) {
  const capabilities = { resources: {}, tools: {} };
  const initialize = () => ({
    protocolVersion: '2025-11-25',
    capabilities,
    serverInfo: { name: 'mock', version: '1' },
  });
  const server = createServer(async (request, response) => {
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const result = { initialize, ...results }[method]?.(params);
    const reply = result ? { result } : { error: { code: -32601, message: 'Not found' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

export const toolList = (...names) => ({ tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) });
