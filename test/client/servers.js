// Loopback servers that say whatever a test needs them to.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { connectTo } from 'skillway/client';
import { readSkill } from 'skillway/format';
import { onTestFinished } from 'vitest';

export const digestOf = (content) => `sha256:${createHash('sha256').update(content).digest('hex')}`;

export const privateKey = `-----BEGIN OPENSSH PRIVATE KEY-----\n${'A'.repeat(70)}\n-----END OPENSSH PRIVATE KEY-----\n`;

/** The text of every file under `root`, by its POSIX path. */
export function treeOf(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return Object.fromEntries(
    paths.map((path) => [relative(root, path).replaceAll(sep, '/'), readFileSync(path, 'utf8')]),
  );
}

/** Resolves to `{ url, requests, stop, start }`. It is stopped when the running test ends. */
export async function httpServer(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    handle(request, response);
  });
  const start = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  await start(0);
  const { port } = server.address();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${port}`, requests, stop, start: () => start(port) };
}

/**
 * A 2025 MCP server of `skills`, which is `{ name: { path: content } }`, by the `extension` or by `manifest`s.
 * `alter(method, result, params)` may give another result, or null for no answer at all.
 */
export async function mcpServer(kind, skills, alter = () => {}) {
  const uriOf = (name, path) => `skill://${name}/${path.split('/').map(encodeURIComponent).join('/')}`;
  const filesOf = (name) =>
    Object.entries(mock.skills[name]).map(([path, content]) => ({
      path,
      size: Buffer.byteLength(content),
      hash: digestOf(content),
    }));
  const entryOf = (name) => ({
    uri: uriOf(name, 'SKILL.md'),
    frontmatter: readSkill(mock.skills[name]['SKILL.md']).header.frontmatter,
    resources: filesOf(name).map(({ path, size, hash }) => ({ uri: uriOf(name, path), size, digest: hash })),
  });
  const names = () => Object.keys(mock.skills);
  const methods = {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      serverInfo: { name: 'mock', version: '1' },
      capabilities: {
        resources: {},
        ...(kind === 'extension' && { extensions: { 'io.modelcontextprotocol/skills': {} } }),
      },
    }),
    'skills/list': () => ({ skills: names().map(entryOf) }),
    'skills/get': ({ uri }) =>
      names()
        .map(entryOf)
        .filter((skill) => skill.uri === uri)
        .map((skill) => ({ skill }))[0],
    'resources/list': () => ({
      resources: names().map((name) => ({
        uri: uriOf(name, 'SKILL.md'),
        name,
        description: entryOf(name).frontmatter.description,
      })),
    }),
    'resources/read'({ uri }) {
      mock.reads.push(uri);
      for (const name of names()) {
        if (uri === uriOf(name, '_manifest'))
          return { contents: [{ uri, text: JSON.stringify({ skill: name, files: filesOf(name) }) }] };
        const content = Object.entries(mock.skills[name]).find(([path]) => uriOf(name, path) === uri)?.[1];
        if (content === undefined) continue;
        return {
          contents: [typeof content === 'string' ? { uri, text: content } : { uri, blob: content.toString('base64') }],
        };
      }
    },
  };
  const server = await httpServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params = {} } = JSON.parse(await text(request));
    if (id === undefined) return response.writeHead(202).end();
    const usual = methods[method]?.(params);
    const altered = alter(method, usual, params);
    if (altered === null) return;
    const result = altered ?? usual;
    const answer = result ? { result } : { error: { code: methods[method] ? -32602 : -32601, message: 'Not found' } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
  const mock = { ...server, url: `${server.url}/mcp`, skills, reads: [] };
  return mock;
}

export async function connected(url, options) {
  const client = await connectTo(url, options);
  onTestFinished(() => client.close());
  return client;
}

/** `{ 'a/b': x }` as `{ a: { b: x } }`. */
export function bySkill(files) {
  const skills = {};
  for (const [path, content] of Object.entries(files)) {
    const [name, ...rest] = path.split('/');
    (skills[name] ??= {})[rest.join('/')] = content;
  }
  return skills;
}
