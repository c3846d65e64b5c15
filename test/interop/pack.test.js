import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packSkills } from 'skillway/authoring';
import { expect, it } from 'vitest';
import { httpServer, treeOf } from '../client/servers.js';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { inProject } from './host-programs.js';
import { runPeer } from './peers.js';

const files = {
  'tides/SKILL.md': skillText('tides'),
  'tides/references/marée haute.md': 'a\r\nb\r\n',
  'bread/SKILL.md': skillText('bread'),
};

async function packed() {
  const { out } = await packSkills(folder(files), { out: folder(), name: 'harbour' });
  const { url } = await httpServer((request, response) => {
    const file = join(out, new URL(request.url, 'http://localhost').pathname);
    if (/\.(json|zip)$/.test(file) && existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  return { folder: out, site: url };
}

it('Claude Code validates the marketplace, and installs its plugin', async () => {
  const out = (await packed()).folder;
  const options = inProject(folder());
  const claude = async (...args) => {
    const { status, stdout, stderr } = await runPeer('claude', ['plugin', ...args], options);
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  for (const path of [out, join(out, 'plugins/harbour')])
    expect(await claude('validate', path)).toMatch(/Validation passed$/m);
  await claude('marketplace', 'add', out);
  await claude('install', 'harbour@harbour');
  const [{ installPath }] = JSON.parse(await claude('list', '--json'));
  expect(treeOf(join(installPath, 'skills'))).toEqual(files);
});

it.each(['site', 'folder'])('the skills CLI and skillway install from the %s', async (kind) => {
  const source = (await packed())[kind];
  const [theirs, ours] = [folder(), folder()];
  const runs = await Promise.all([
    runPeer('skills', ['add', source, '--skill', '*', '--agent', 'codex', '--yes'], inProject(theirs)),
    skillway(['add', source, '--yes'], { cwd: ours }),
  ]);
  for (const { status, stdout, stderr } of runs) expect(status, stdout + stderr).toBe(0);
  for (const cwd of [theirs, ours]) expect(treeOf(join(cwd, '.agents/skills'))).toEqual(files);
});
