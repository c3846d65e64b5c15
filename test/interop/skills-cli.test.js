import { join } from 'node:path';
import { expect, it } from 'vitest';
import { treeOf } from '../client/servers.js';
import { webSite } from '../server/web-site.js';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { runPeer } from './peers.js';

const tides = {
  'tides/SKILL.md': skillText('tides'),
  'tides/references/marée haute.md': 'a\r\nb\r\n',
  [`tides/${'deep/'.repeat(25)}notes.md`]: 'deep',
};
const files = {
  ...tides,
  'bread/SKILL.md': skillText('bread'),
  'Odd Name/SKILL.md': skillText('Odd Name', 'Use when: asked.'),
};

async function add(path) {
  const { url, requests } = await webSite(await opened(folder(files)));
  const cwd = folder();
  const { status, stdout, stderr } = await runPeer(
    'skills',
    ['add', url + path, '--skill', '*', '--agent', 'codex', '--yes'],
    { cwd },
  );
  expect(status, stdout + stderr).toBe(0);
  return { installed: treeOf(join(cwd, '.agents/skills')), requested: requests.map((request) => request.url) };
}

it('the skills CLI installs the whole web catalog', async () => {
  expect((await add('')).installed).toEqual({
    ...tides,
    'bread/SKILL.md': files['bread/SKILL.md'],
    'odd-name/SKILL.md': expect.stringContaining('name: "odd-name"'),
  });
});

it("the skills CLI installs one skill from that skill's own index", async () => {
  const { installed, requested } = await add('/skills/tides');
  expect(installed).toEqual(tides);
  expect(requested).not.toContain('/.well-known/agent-skills/bread/SKILL.md');
});
