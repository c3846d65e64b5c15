import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { commitAll, git } from '../support/git.js';
import { consoleSite } from './site.js';

it("gives a skill's source, commit and capabilities, and narrows the list by that source", async () => {
  const repository = folder({ 'tides/SKILL.md': skillText('tides'), 'tides/scripts/table.py': 'print(1)\n' });
  git(repository, 'init');
  commitAll(repository);
  const skills = await opened([
    `git+${pathToFileURL(repository).href}`,
    folder({ 'moon/SKILL.md': skillText('moon') }),
  ]);
  const { url } = await consoleSite(skills);
  const json = async (path) => (await fetch(`${url}/api/console/${path}`)).json();

  const { source, commit, capabilities } = await json('skills/tides');
  expect(commit).toBe(git(repository, 'rev-parse', 'HEAD').trim());
  expect(capabilities).toMatchObject([{ kind: 'script', path: 'scripts/table.py' }]);
  expect(source).not.toMatch(/^(git|file|\/)/);
  expect((await json('groups')).sources).toContainEqual({ name: source, count: 1 });
  expect((await json(`skills?${new URLSearchParams({ source })}`)).skills).toMatchObject([{ id: 'tides' }]);
});
