import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

/** To the tiny model, "baguette" means the first skill, though they share no word. */
export const library = (files) =>
  folder({
    'baking/SKILL.md': skillText('baking', 'Schedules a sourdough loaf.', { body: 'Fold the dough.' }),
    'sailing/SKILL.md': skillText('sailing', 'Looks up the tide for a harbour.', { body: 'Watch the waves.' }),
    'billing/SKILL.md': skillText('billing', 'Drafts an invoice.', { body: 'Ask for payment.' }),
    ...files,
  });

/** Runs commands on a library, with a cache of their own and embeddings left to their default. */
export function project(variables, root = library()) {
  const cache = folder();
  const env = { SKILLWAY_CACHE: cache, SKILLWAY_FROM: root, SKILLWAY_EMBEDDINGS: '', ...variables };
  const run = (...args) => skillway(args, { env, cwd: root });
  return { root, cache, env, run, json: async (...args) => JSON.parse((await run(...args, '--json')).stdout) };
}

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const COMMIT = 'c0ffee'.padEnd(40, '0');

/**
 * Serves `{ repository: files }` as the Hugging Face hub does: ONNX files by a redirect to storage with their SHA-256,
 * and small files directly with git's digest. `send` may spoil a download.
 */
export async function hub(repositories, send = (response, bytes) => response.end(bytes)) {
  const requests = [];
  const server = createServer(({ method, url, headers }, response) => {
    requests.push({ method, url, authorization: headers.authorization });
    const [, stored, repository, path] = /^(\/storage)?\/(.+?)\/resolve\/\w+\/(.+)$/.exec(url);
    const content = repositories[repository]?.[path];
    if (content === undefined) return response.writeHead(404).end();
    const bytes = Buffer.from(content);
    response.setHeader('x-repo-commit', COMMIT);
    if (path.endsWith('.onnx') && !stored) {
      const linked = { 'x-linked-etag': `"${hash('sha256', bytes)}"`, 'x-linked-size': bytes.length };
      return response.writeHead(302, { ...linked, location: `/storage${url}` }).end();
    }
    const etag = `"${hash('sha1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]))}"`;
    response.writeHead(200, { etag, 'content-length': bytes.length });
    return method === 'HEAD' ? response.end() : send(response, bytes, path);
  });
  const url = await listening(server);
  return { url, requests, env: { HF_ENDPOINT: url } };
}

/** An AI SDK embedding model that records what it is asked. `before` may delay or fail a call. */
export function recordingModel(before) {
  const texts = [];
  return {
    texts,
    specificationVersion: 'v3',
    provider: 'test',
    modelId: 'recording',
    maxEmbeddingsPerCall: 100,
    async doEmbed({ values }) {
      await before?.(values);
      texts.push(...values);
      return { embeddings: values.map(vectorOf), warnings: [] };
    },
  };
}

export const vectorOf = (text) => Array.from(hash('sha256', text, 'buffer'), (byte) => byte - 128);

export const vectorFiles = (cache) =>
  readdirSync(cache, { recursive: true })
    .filter((path) => path.endsWith('.vectors'))
    .map((path) => join(cache, path));

export const cachedVectors = (cache) => Buffer.concat(vectorFiles(cache).map((file) => readFileSync(file)));

/** The living processes that run a model for a parent. */
export function modelProcesses(parent = process.pid) {
  return processes().filter((each) => each.parent === parent && each.command.includes('run-model'));
}

export const isRunning = (pid) => processes().some((each) => each.pid === pid);

function processes() {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,nice=,stat=,args='], { encoding: 'utf8' });
  return Array.from(lines.matchAll(/^ *(\d+) +(\d+) +(\S+) +[^Z ]\S* +(.*)$/gm), ([, pid, parent, nice, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    nice: Number(nice),
    command,
  }));
}
