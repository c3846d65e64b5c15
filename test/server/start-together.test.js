// What keeps a start cheap: a cached git copy, an index that one process builds for all, and polling without watches.
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, vi } from 'vitest';
import { codesOf, idsOf, manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll } from '../support/git.js';
import { serve, serveCommand } from './faces.js';

const eventually = (check) => vi.waitFor(check, { timeout: 15_000 });

async function cachedRepository() {
  const root = join(folder({ 'kit/tides/SKILL.md': skillText('tides'), 'kit/tides/run.sh': 'echo high' }), 'kit');
  commitAll(root);
  const options = { skills: `git+${pathToFileURL(root).href}`, cache: folder() };
  const first = serve(options);
  const { path } = (await first.opened).get('tides');
  await first.close();
  return { root, options, copy: join(path, '..') };
}

it('a server starts on its cached copy of a repository, and then fetches', async () => {
  const { root, options } = await cachedRepository();
  writeFiles(root, { 'moon/SKILL.md': skillText('moon') });
  commitAll(root);
  const skills = await serve(options).opened;
  expect(idsOf(skills)).toEqual(['tides']);
  await eventually(() => expect(idsOf(skills)).toEqual(['moon', 'tides']));
});

it('it restores an altered copy before a load, and says when the repository is gone', async () => {
  const { root, options, copy } = await cachedRepository();
  writeFileSync(join(copy, 'run.sh'), 'altered');
  renameSync(root, `${root}-gone`);
  const skills = await serve(options).opened;
  await skills.load('tides');
  expect(readFileSync(join(copy, 'run.sh'), 'utf8')).toBe('echo high');
  await eventually(() => expect(codesOf(skills)).toEqual(['source-down']));
});

it('it never indexes a main file that was altered in the copy', async () => {
  const { options, copy } = await cachedRepository();
  writeFileSync(join(copy, 'SKILL.md'), skillText('tides', 'Altered.'));
  expect((await serve(options).opened).get('tides').description).toBe('Explains tides.');
});

it('catalogs that open together index their skills once', async () => {
  const [root, cache] = [folder(manySkills(450)), folder()];
  const all = await Promise.all([1, 2, 3].map(() => opened(root, { cache })));
  for (const skills of all) expect((await skills.search('word7'))[0].skill.id).toBe('skill-7');
  await Promise.all(all.map((skills) => skills.close()));
  expect(readdirSync(join(cache, readdirSync(cache)[0]))).toHaveLength(1);
});

it.runIf(process.platform === 'linux')('a server without watches says so, and still follows changes', async () => {
  const root = folder({ 'tides/SKILL.md': skillText('tides') });
  const fault = new URL('../support/no-watches.js', import.meta.url).href;
  const { child, url, stderr } = await serveCommand([root], { NODE_OPTIONS: `--import ${fault}` });
  let said = stderr;
  child.stderr.on('data', (chunk) => (said += chunk));
  await eventually(() => expect(said).toContain('no file watches left'));
  writeFiles(root, { 'moon/SKILL.md': skillText('moon') });
  await eventually(async () => expect((await fetch(new URL('/api/skills/moon', url))).status).toBe(200));
});
