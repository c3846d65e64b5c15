// Offers a folder of skills as each kind of source. The servers here have no limits, unlike skillway's own.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { json } from 'node:stream/consumers';
import { scratch } from '../inputs.js';

/** No file that is larger is ever accepted, so its digest does not matter. */
const LARGEST_HASHED = 32 << 20;

const digestOf = (file) =>
  `sha256:${createHash('sha256')
    .update(statSync(file).size > LARGEST_HASHED ? '' : readFileSync(file))
    .digest('hex')}`;

async function serve(path, answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    spec: `http://127.0.0.1:${server.address().port}${path}`,
    close: () => server.close().closeAllConnections(),
  };
}

function git(root) {
  const repository = scratch();
  const env = { PATH: process.env.PATH, GIT_DIR: repository };
  const run = (...args) => execFileSync('git', args, { env, cwd: root, stdio: 'ignore' });
  run('init', '--bare');
  run('--work-tree=.', '-c', 'core.compression=1', 'add', '.');
  run('--work-tree=.', '-c', 'user.name=bench', '-c', 'user.email=bench@example.test', 'commit', '-m', 'Add');
  return { spec: repository, close: () => rmSync(repository, { recursive: true }) };
}

function mcp(root) {
  const skills = readdirSync(root).map((name) => {
    const main = join(root, name, 'SKILL.md');
    const fields = readFileSync(main, 'latin1').split('\n---\n', 1)[0].split('\n').slice(1);
    const resources = readdirSync(join(root, name)).map((path) => {
      const file = join(root, name, path);
      return { uri: `skill://${name}/${path}`, size: statSync(file).size, digest: digestOf(file) };
    });
    const frontmatter = Object.fromEntries(fields.map((line) => line.split(': ')));
    return { uri: `skill://${name}/SKILL.md`, frontmatter, resources };
  });
  const methods = {
    initialize: () => ({
      protocolVersion: '2025-11-25',
      serverInfo: { name: 'bench', version: '1' },
      capabilities: { extensions: { 'io.modelcontextprotocol/skills': {} } },
    }),
    'skills/list': () => ({ skills }),
    'resources/read': ({ uri }) => ({
      contents: [{ uri, blob: readFileSync(join(root, uri.slice('skill://'.length)), 'base64') }],
    }),
  };
  return serve('/mcp', async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32_601, message: 'No' } };
    return response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
}

function web(root, statesLength) {
  const archives = scratch();
  const files = new Map();
  const skills = readdirSync(root).map((name) => {
    const isLone = readdirSync(join(root, name)).length === 1;
    const file = isLone ? join(root, name, 'SKILL.md') : join(archives, name);
    if (!isLone) execFileSync('tar', ['-czf', file, '--hard-dereference', '-C', join(root, name), '.']);
    files.set(`/${name}`, file);
    const type = isLone ? 'skill-md' : 'archive';
    return { name, description: 'Is listed.', type, url: `/${name}`, digest: digestOf(file) };
  });
  return serve('/index.json', ({ url }, response) => {
    const $schema = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
    if (!files.has(url)) return response.end(JSON.stringify({ $schema, skills }));
    if (statesLength) response.setHeader('content-length', statSync(files.get(url)).size);
    return pipeline(createReadStream(files.get(url)), response, () => {});
  });
}

export const sources = {
  folder: (root) => ({ spec: root }),
  git,
  mcp,
  web: (root) => web(root, true),
  'web, streamed': (root) => web(root, false),
};
