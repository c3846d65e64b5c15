import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import {
  hostDotFolders,
  hostPath,
  hostsOfferingManualOnly,
  projectSkillFolders,
  requireHost,
  treatmentOf,
  userSkillFolders,
} from '../../src/hosts/index.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['claude', 'claude-code'],
  ['Claude Code', 'claude-code'],
  ['vs-code', 'vscode'],
  ['gemini-cli', 'gemini'],
])('%s names the host %s', (typed, id) => expect(requireHost(typed).id).toBe(id));

test('a wrong host is answered with the known ones', () => {
  expect(() => requireHost('kodex')).toThrow(
    expect.objectContaining({ code: 'unknown-host', hint: expect.stringContaining('codex, copilot') }),
  );
});

test('the shared folder comes first, and no folder comes twice', () => {
  expect(projectSkillFolders()[0]).toBe('.agents/skills');
  expect(userSkillFolders()[0]).toBe(join(homedir(), '.agents/skills'));
  for (const folders of [projectSkillFolders(), userSkillFolders()]) expect([...new Set(folders)]).toEqual(folders);
  expect([...hostDotFolders]).toEqual(expect.arrayContaining(['.agents', '.claude', '.github']));
});

test("a host's home follows its variable", () => {
  vi.stubEnv('CODEX_HOME', '/moved/codex');
  vi.stubEnv('CLAUDE_CONFIG_DIR', '/moved/claude');
  expect(userSkillFolders()).toEqual(expect.arrayContaining(['/moved/codex/skills', '/moved/claude/skills']));
  expect(hostPath('~/.claude.json')).toBe('/moved/claude/.claude.json');
  expect(hostPath('~/.codexy')).toBe(join(homedir(), '.codexy'));
});

test('a treatment is given only where it is known', () => {
  expect(treatmentOf(requireHost('copilot'), 'unquoted-colon')).toMatchObject({ outcome: 'refuses', evidence: 'ran' });
  expect(treatmentOf(requireHost('cursor'), 'unquoted-colon')).toBeUndefined();
  expect(treatmentOf(requireHost('codex'), 'constructor')).toBeUndefined();
  expect(hostsOfferingManualOnly().map((host) => host.id)).toEqual(['codex', 'gemini', 'opencode']);
});
