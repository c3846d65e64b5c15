import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { defaultSources, userSources } from 'skillway';
import { checkSkills, reportHosts } from 'skillway/authoring';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { library, workspace } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const hostNamed = async (typed) => (await reportHosts({ hosts: [typed], from: [folder()] })).hosts[0];
const withSkillsIn = (...homes) =>
  folder(Object.fromEntries(homes.map((home, at) => [`${home}/skills/s${at}/SKILL.md`, skillText(`s${at}`)])));

test.each([
  ['claude', 'claude-code'],
  ['Claude Code', 'claude-code'],
  ['vs-code', 'vscode'],
  ['gemini-cli', 'gemini'],
])('%s names the host %s', async (typed, id) => expect((await hostNamed(typed)).id).toBe(id));

test('a wrong host is answered with the known ones', async () => {
  await expect(hostNamed('kodex')).rejects.toMatchObject({
    code: 'unknown-host',
    hint: expect.stringContaining('codex, copilot'),
  });
});

test('the shared folder comes first, and no folder comes twice', async () => {
  const [root, before] = [withSkillsIn('.agents', '.claude', '.github'), process.cwd()];
  process.chdir(root);
  onTestFinished(() => process.chdir(before));
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, root);
  vi.stubEnv('CLAUDE_CONFIG_DIR', '');
  expect(defaultSources()).toEqual(['.agents/skills', '.claude/skills', '.github/skills']);
  expect(userSources()).toEqual([join(root, '.agents/skills'), join(root, '.claude/skills')]);
  expect(idsOf(await opened(root))).toEqual(['s0', 's1', 's2']);
});

test("a host's home follows its variable", async () => {
  const moved = withSkillsIn('codex', 'claude');
  const homes = { CODEX_HOME: join(moved, 'codex'), CLAUDE_CONFIG_DIR: join(moved, 'claude') };
  for (const [name, home] of Object.entries(homes)) vi.stubEnv(name, home);
  expect(userSources().toSorted()).toEqual([join(moved, 'claude/skills'), join(moved, 'codex/skills')]);
  await workspace(library).run(['connect', 'claude', '--user', '--no-verify', '--from', 'skills'], homes);
  expect(existsSync(join(moved, 'claude/.claude.json'))).toBe(true);
});

test("a host's treatment of a fault is given only where it is known", async () => {
  const root = folder({
    'kite/SKILL.md': skillText('kite', 'Use when: windy', { fields: 'disable-model-invocation: true' }),
  });
  const hosts = ['copilot', 'cursor', 'claude-code', 'codex', 'gemini', 'opencode', 'vscode'];
  const [colon, manual] = (await checkSkills(root, { hosts })).findings;
  expect(colon.hosts.slice(0, 2)).toMatchObject([
    { id: 'copilot', outcome: 'refuses' },
    { id: 'cursor', outcome: 'unknown' },
  ]);
  expect(manual.hosts.map(({ id }) => id)).toEqual(['codex', 'gemini', 'opencode']);
});
