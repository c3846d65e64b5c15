import { basename, dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { digestOf } from '../client/servers.js';
import { skillText } from '../support/folders.js';
import { imperfectSkills, manySkills, under } from './imperfect-skills.js';
import { library, mockServer, served, toolList, workspace } from './support.js';

const everywhere = (skills) => ({
  ...under('.agents/skills', skills),
  '.claude/skills': { symlink: '../.agents/skills' },
});
const byId = ({ hosts }) => Object.fromEntries(hosts.map((host) => [host.id, host]));
const foldersIn = ({ skills }, state) =>
  skills
    .filter((skill) => skill.state === state)
    .map(({ path }) => basename(dirname(path)))
    .sort()
    .join(' ');

describe('doctor', () => {
  test('says what each host does with imperfect skills', async () => {
    const { json, run } = workspace(everywhere(imperfectSkills));
    const { codex, copilot, cursor, 'claude-code': claude } = byId(await json(['doctor']));
    expect(foldersIn(claude, 'absent')).toBe('deep lower manual nested part scoped skills');
    expect(foldersIn(codex, 'name-only')).toBe(
      'colon crlf folder hash hint hints long manual nameless nested part plain scoped slash',
    );
    expect(foldersIn(copilot, 'refused')).toBe('bare colon hint hints late lengthy long slash wide wrapped');
    expect(claude.skills).toContainEqual(expect.objectContaining({ name: 'hash', code: 'comment-cuts-value' }));
    expect([claude, codex].map(({ skills }) => skills.find(({ path }) => path.includes('/folder/')).name)).toEqual([
      'folder',
      'renamed',
    ]);
    expect(cursor.skills.find(({ name }) => name === 'plain').evidence).toBe('unconfirmed');

    const { status, stdout } = await run(['doctor']);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^Cursor .* unconfirmed$/m);
    expect(stdout).toContain('1 skill refused, description-too-long');
  });

  test('spends each budget the way that its host does', async () => {
    const report = await workspace(everywhere(manySkills)).json(['doctor']);
    const { codex, copilot, opencode, 'claude-code': claude } = byId(report);
    expect(report.ok).toBe(true);
    expect(claude.counts).toEqual({ described: 43, 'name-only': 457, absent: 0, refused: 0 });
    expect(codex.counts).toEqual({ described: 0, 'name-only': 336, absent: 164, refused: 0 });
    expect(copilot.counts).toEqual({ described: 37, 'name-only': 233, absent: 230, refused: 0 });
    expect(opencode.counts.described).toBe(500);
    expect(opencode.tokens).toBeGreaterThan((500 * 290) / 4);
    expect(codex.tokens).toBeLessThan(5440);
  });

  test('a skill counts only where a host looks, and a link or a copy counts once', async () => {
    const { json } = workspace(
      {
        ...library,
        '.agents/skills/linked/SKILL.md': skillText('linked'),
        '.claude/skills/linked': { symlink: '../../.agents/skills/linked' },
        '.agents/skills/copied/SKILL.md': skillText('copied'),
        '.claude/skills/copied/SKILL.md': skillText('copied'),
      },
      { '.claude/skills/mine/SKILL.md': skillText('mine') },
    );
    const seen = async (...args) => {
      const [host] = (await json(['doctor', '--hosts', 'claude', ...args])).hosts;
      return [foldersIn(host, 'described'), foldersIn(host, 'absent')];
    };
    expect(await seen()).toEqual(['copied linked', 'pdf']);
    expect(await seen('--user')).toEqual(['copied linked mine', 'pdf']);
    expect(await seen('--from', 'skills')).toEqual(['pdf', '']);
    expect(foldersIn(byId(await json(['doctor'])).opencode, 'described')).toBe('copied linked');
  });

  test("a skill's name cannot act on the terminal", async () => {
    const { run } = workspace({ '.agents/skills/a/SKILL.md': skillText('"a\\e[2Jb"') });
    const { stdout } = await run(['doctor', '--verbose']);
    expect(stdout).toContain('a [2Jb');
    expect(stdout).not.toContain('\x1b');
  });

  test.each([
    [[], 0, 'No skills were found'],
    [['--hosts', 'kodex'], 2, 'The known hosts are'],
    [['--from', 'skils'], 2, 'no folder'],
    [['./skills'], 2, '--from'],
  ])('%j is answered with a next step', async (args, status, message) => {
    expect(await workspace().run(['doctor', ...args])).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('doctor URL', () => {
  const main = skillText('a');
  const file = (path, text) => ({ path, size: Buffer.byteLength(text), hash: digestOf(text) });
  const serving = (files, results) => {
    const texts = { 'SKILL.md': main, _manifest: JSON.stringify({ files }), 'b.txt': 'b\n' };
    return {
      'resources/list': ({ cursor } = {}) =>
        cursor ? { resources: [{ name: 'a', uri: 'skill://a/SKILL.md' }] } : { resources: [], nextCursor: 'next' },
      'resources/read': ({ uri }) => texts[basename(uri)] && { contents: [{ uri, text: texts[basename(uri)] }] },
      'tools/list': () => toolList('list_resources', 'read_resource'),
      'tools/call': () => ({ content: [] }),
      ...results,
    };
  };
  const sound = [file('SKILL.md', main), file('b.txt', 'b\n')];

  test('passes our own server', async () => {
    const { status, stdout } = await workspace().run(['doctor', await served(library)]);
    expect(stdout.match(/^passed/gm)).toHaveLength(6);
    expect(status).toBe(0);
  });

  test.each([
    ['list', 'No skill://', serving(sound, { 'resources/list': () => ({ resources: [], nextCursor: 'again' }) })],
    ['manifest', 'does not list SKILL.md', serving([])],
    ['manifest', 'is not JSON that lists', serving(undefined)],
    ['manifest', 'no SHA-256', serving([{ ...sound[0], hash: 'md5:0' }])],
    ['manifest', 'does not match', serving([file('SKILL.md', 'other')])],
    ['supporting-file', 'line endings', serving([sound[0], file('b.txt', 'b\r\n')])],
    ['supporting-file', 'cannot be read', serving([sound[0], file('gone.txt', '')])],
    ['tools', 'lack read_resource', serving(sound, { 'tools/list': () => toolList('list_resources') })],
    ['tools', 'list_resources failed', serving(sound, { 'tools/call': () => ({ content: [], isError: true }) })],
    [
      'context',
      'before any skill is chosen',
      serving(sound, { 'tools/list': () => toolList('list_resources', 'read_resource', 'x'.repeat(30_000)) }),
    ],
  ])('fails only the step %s: %s', async (id, detail, results) => {
    const { status, stdout } = await workspace().run(['doctor', await mockServer(results), '--json']);
    const failed = JSON.parse(stdout).steps.filter((step) => step.status === 'failed');
    expect(failed).toEqual([{ id, status: 'failed', detail: expect.stringContaining(detail) }]);
    expect(status).toBe(1);
  });

  test('sends a token only when told which', async () => {
    const { run } = workspace();
    const url = await mockServer(serving(sound), { token: 's3cret' });
    const refused = await run(['doctor', url], { SKILLWAY_TOKEN: 's3cret' });
    expect(refused).toMatchObject({ status: 2, stdout: expect.stringContaining('401') });
    expect((await run(['doctor', url, '--token-env', 'TEAM'], { TEAM: 's3cret' })).status).toBe(0);
  });
});
