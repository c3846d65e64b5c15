// Codex's way to keep a skill from the model, and Claude Code's way to name a plugin's skill.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { memorySource } from 'skillway';
import { expect, it, vi } from 'vitest';
import { serve } from '../server/faces.js';
import { manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll } from '../support/git.js';

const policy = (value) => `interface:\n  display_name: Wipe\npolicy:\n  allow_implicit_invocation: ${value}\n`;
const files = {
  'wipe/SKILL.md': skillText('wipe', 'Drops every table.'),
  'wipe/agents/openai.yaml': policy(false),
  'moon/SKILL.md': skillText('moon'),
  'moon/agents/openai.yaml': policy(true),
};
const manualIn = (skills) => skills.list().flatMap(({ id, manualOnly }) => (manualOnly ? id : []));
const served = async (path) => new URL(path, (await serve({ skills: folder(files) }).listen({ port: 0 })).url);

it.each(
  Object.entries({
    folder: () => folder(files),
    'file in UTF-16 with CRLF': () =>
      folder({
        ...files,
        'wipe/agents/openai.yaml': Buffer.from(`\ufeff${policy('False').replaceAll('\n', '\r\n')}`, 'utf16le'),
      }),
    'file that is indented with tabs': () =>
      folder({ ...files, 'wipe/agents/openai.yaml': policy(false).replaceAll('  ', '\t') }),
    memory: () => memorySource(files),
    git() {
      const root = folder(files);
      commitAll(root);
      return `git+${pathToFileURL(root).href}`;
    },
    'MCP server': () => served('/mcp'),
    'web index': () => served('/'),
  }),
)('a policy file makes a skill manual-only in a %s', async (_, source) => {
  const skills = await opened(await source());
  expect(manualIn(skills)).toEqual(['wipe']);
  expect(await skills.search('drop every table')).toEqual([]);
  await expect(skills.tools().load_skill.execute({ name: 'wipe' })).rejects.toThrow('No skill is named');
});

it.each([0, 2001])('a watcher follows the policy file, beside %i other skills', async (others) => {
  const root = folder({ ...files, ...manySkills(others), 'tides/SKILL.md': skillText('tides') });
  const skills = await opened(root, { watch: true });
  const expectManual = (ids) => vi.waitFor(() => expect(manualIn(skills)).toEqual(ids), { timeout: 10_000 });
  writeFiles(root, { 'tides/agents/openai.yaml': policy(false) });
  await expectManual(['tides', 'wipe']);
  writeFiles(root, { 'moon/agents/openai.yaml': policy(false) });
  await expectManual(['moon', 'tides', 'wipe']);
  rmSync(join(root, 'wipe/agents/openai.yaml'));
  await expectManual(['moon', 'tides']);
});

it('finds plugin:skill in that plugin alone, and only where the caller may see it', async () => {
  const plugin = (name) => ({
    [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name: `${name}kit` }),
    [`${name}/skills/moon/SKILL.md`]: skillText('moon', `Phases, seen from the ${name}.`),
  });
  const skills = await opened(folder({ ...plugin('land'), ...plugin('sea'), 'tides/SKILL.md': skillText('tides') }));
  expect(skills.get('seakit:moon').description).toContain('sea');
  expect(await skills.tools().load_skill.execute({ name: '/landkit:moon' })).toContain('land/skills/moon');
  expect(skills.where(({ plugin }) => plugin?.name !== 'seakit').get('seakit:moon')).toBeUndefined();
  expect(() => skills.require('airkit:moon')).toThrow('No skill is named');
  expect(skills.get('seakit:tides').id).toBe('tides');
});
