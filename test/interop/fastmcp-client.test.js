import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveCommand } from '../server/faces.js';
import { folder, skillText } from '../support/folders.js';
import { runPeer } from './peers.js';

const SCRIPT = `
import asyncio, dataclasses, json, sys
from fastmcp import Client
from fastmcp.utilities.skills import download_skill, get_skill_manifest, list_skills, sync_skills

async def main(url):
    async with Client(url) as client:
        skills = await list_skills(client)
        manifest = await get_skill_manifest(client, "compost")
        await download_skill(client, "compost", "one")
        await sync_skills(client, "all")
    print(json.dumps({"skills": [dataclasses.asdict(s) for s in skills], "manifest": dataclasses.asdict(manifest)}))

asyncio.run(main(sys.argv[1]))
`;

const compost = {
  'SKILL.md': skillText('compost', 'Builds a compost heap.'),
  'assets/heap.bin': Buffer.from([0, 255]),
  'references/ratios é.md': 'Three parts brown to one green.\r\n',
};

test.each(['template', 'resources'])("FastMCP's skill utilities work with supporting files as %s", async (mode) => {
  const files = Object.fromEntries([
    ...Object.entries(compost).map(([path, content]) => [`compost/${path}`, content]),
    // More than one page of resources.
    ...Array.from({ length: 260 }, (_, at) => [`seed-${at}/SKILL.md`, skillText(`seed-${at}`)]),
  ]);
  const { url } = await serveCommand([folder(files), '--supporting-files', mode]);
  const cwd = folder();
  const { status, stdout, stderr } = await runPeer('python', ['-c', SCRIPT, url], { cwd });
  expect(status, stderr).toBe(0);

  const { skills, manifest } = JSON.parse(stdout);
  expect(skills).toHaveLength(261);
  expect(skills[0]).toEqual({
    name: 'compost',
    description: 'Builds a compost heap.',
    uri: 'skill://compost/SKILL.md',
  });
  expect(manifest.files.map(({ path }) => path)).toEqual(Object.keys(compost));
  for (const { path, size, hash } of manifest.files) {
    const bytes = Buffer.from(compost[path]);
    expect([size, hash]).toEqual([bytes.length, `sha256:${createHash('sha256').update(bytes).digest('hex')}`]);
    for (const target of ['one', 'all']) expect(readFileSync(join(cwd, target, 'compost', path))).toEqual(bytes);
  }
  expect(readdirSync(join(cwd, 'all'))).toHaveLength(261);
});
