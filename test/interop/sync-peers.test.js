import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { loadSkills } from '@modelcontextprotocol/server/ext/skills/node';
import { listSkills, syncSkills } from 'skillway/client';
import { expect, it, onTestFinished } from 'vitest';
import { connected, httpServer, treeOf } from '../client/servers.js';
import { clientOn } from '../server/faces.js';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { peerEnv } from './peers.js';

const image = Buffer.from([0x89, 0x50, 0x0d, 0x0a, 0x00, 0xff]);
const files = {
  'tides/SKILL.md': skillText('tides', '>\n  Finds high water\n  for a harbour.').replaceAll('\n', '\r\n'),
  'tides/references/Q&A+more.md': '\ufefffirst\r\nsecond\r\n',
  'tides/data.json': '{}\r\n',
  'tides/empty.txt': '',
  'tides/chart.png': image,
  'bread/SKILL.md': skillText('bread'),
};

async function expectToSync(client) {
  const target = folder();
  expect((await listSkills(client)).map(({ name }) => name).sort()).toEqual(['bread', 'tides']);
  expect(await syncSkills(client, target)).toHaveLength(2);
  expect(treeOf(target)).toEqual(treeOf(folder(files)));
  expect(readFileSync(join(target, 'tides/chart.png'))).toEqual(image);
  expect(await syncSkills(client, target, { overwrite: true })).toEqual([]);
}

const FASTMCP_SERVER = `
import sys
from fastmcp import FastMCP
from fastmcp.server.providers.skills import SkillsDirectoryProvider

server = FastMCP("skills")
server.add_provider(SkillsDirectoryProvider(sys.argv[1], supporting_files=sys.argv[2]))
server.run(show_banner=False, **(dict(transport="http", host="127.0.0.1", port=int(sys.argv[3])) if sys.argv[3:] else {}))
`;

it.each(['template', 'resources'])('syncs exact bytes from FastMCP in %s mode, less its secrets', async (mode) => {
  const args = ['-c', FASTMCP_SERVER, folder({ ...files, 'tides/.env': 'KEY=1' }), mode];
  const transport = new StdioClientTransport({
    command: 'python',
    args,
    env: { ...process.env, ...peerEnv },
    stderr: 'ignore',
  });
  await expectToSync(await clientOn(transport, { era: 'legacy' }));
});

it('syncs from FastMCP over HTTP, and as a source outlives its restart', async () => {
  const free = await httpServer(() => {});
  await free.stop();
  const url = `${free.url}/mcp`;
  async function start() {
    const args = ['-c', FASTMCP_SERVER, folder(files), 'template', new URL(url).port];
    const server = spawn('python', args, { env: { ...process.env, ...peerEnv }, stdio: 'ignore' });
    const exited = once(server, 'exit');
    const stop = () => server.kill('SIGKILL') && exited;
    onTestFinished(stop);
    await expect.poll(() => fetch(url).then(Boolean), { timeout: 60_000, interval: 200 }).toBe(true);
    return stop;
  }
  const stop = await start();
  await expectToSync(await connected(url));
  const skills = await opened(url);
  expect(skills.get('tides').description).toBe('Finds high water for a harbour.');
  await stop();
  await start();
  expect(Buffer.from(await skills.read('tides', 'chart.png'))).toEqual(image);
});

it("syncs from the SDK's own skills server, and opens it as a source", async () => {
  const skills = await loadSkills(folder(files));
  const handler = createMcpHandler(() => new McpServer({ name: 'sdk', version: '1' }, { extensions: [skills] }));
  const { url } = await httpServer(
    getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false }),
  );
  await expectToSync(await connected(url));
  expect((await (await opened(url)).search('high water'))[0].skill.id).toBe('tides');
});
