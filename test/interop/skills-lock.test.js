import { expect, test } from 'vitest';
import { project, repository, steps } from '../install/project.js';
import { runPeer } from './peers.js';

test('takes over a project from the skills command, and knows its untouched folders by their hash', async () => {
  const source = repository({
    'skills/tides/SKILL.md': steps('Tide Tables'),
    'skills/tides/Z.md': 'z\n',
    'skills/tides/notes/a.md': 'a\n',
    'skills/winds/SKILL.md': steps('winds'),
  });
  const here = project();
  const added = await runPeer('skills', ['add', source.url, '-y', '-a', 'claude-code', 'codex'], { cwd: here.root });
  expect(added.status).toBe(0);
  here.edit('winds', { 'SKILL.md': steps('winds', { 1: 'Mine.' }) });
  source.commit({ 'skills/tides/notes/a.md': 'new\n' });

  const report = await here.report('update');
  expect(report).toMatchObject({ exit: 0, 'tide-tables': { changed: ['notes/a.md'] }, winds: { status: 'modified' } });
  expect(report.winds.warnings).toBeUndefined();
  expect(here.files('winds')['SKILL.md']).toContain('Mine.');
});
