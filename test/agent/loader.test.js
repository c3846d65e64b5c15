import { join } from 'node:path';
import { MarkdownSkill, SkillLoader } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folder, skillText } from '../support/folders.js';
import { files } from './example-skills.js';

const names = (skills) => skills.map(({ name }) => name);

function warnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return () => warn.mock.calls.flat();
}

test('a folder gives its main files, and nothing else', async () => {
  const heard = warnings();
  const root = folder({
    ...files,
    'README.md': skillText('readme'),
    'node_modules/x/SKILL.md': skillText('x'),
    'group/loop': { symlink: '..' },
  });
  expect(names(await SkillLoader.fromDirectory(root))).toEqual(['invoices', 'recipes', 'tides']);
  expect(names(await SkillLoader.fromDirectory(root, { recursive: false }))).toEqual(['invoices']);
  expect((await SkillLoader.registryFromDirectory(root)).get('tides').filePath).toBe(join(root, 'tides/SKILL.md'));
  expect(heard()).toEqual([]);
});

test('a missing folder, a broken skill and a shared name are each reported', async () => {
  const heard = warnings();
  const root = folder({
    'a/review/SKILL.md': skillText('review'),
    'b/review/SKILL.md': skillText('review', 'Another.'),
    'broken/SKILL.md': '---\nname: broken\n',
    'title/SKILL.md': skillText('Title Case'),
  });
  expect(await SkillLoader.fromDirectory(join(root, 'typo'))).toEqual([]);
  expect(names(await SkillLoader.fromDirectory(root))).toEqual(['b/review', 'review', 'Title Case']);
  expect(heard()).toHaveLength(3);
  for (const word of ['typo', 'never closed', 'b/review']) expect(heard().join()).toContain(word);
});

test('a header is real YAML, however it was saved', () => {
  const text =
    '\ufeff---\r\nname: a\r\ndescription: >\r\n  Two\r\n  lines\r\nmetadata:\r\n  triggerHint: [x, y]\r\n---\r\nBody\r\n';
  const expected = { name: 'a', description: 'Two lines', triggerHint: 'x, y', systemPrompt: 'Body', tools: [] };
  expect(MarkdownSkill.fromSource(text)).toMatchObject({ ...expected, visible: true, frontmatter: { name: 'a' } });
});

test.each([
  ['# Tide Tables\nRead them.', undefined, 'tide-tables', 'Tide Tables'],
  ['# 潮汐\nRead them.', undefined, '潮汐', '潮汐'],
  ['---\ndescription: Tides.\n---\n# Tide Tables', undefined, 'tide-tables', 'Tides.'],
  ['---\ndescription: Tides.\n---\n# Tide Tables', 'skills/sea/SKILL.md', 'sea', 'Tides.'],
  ['---\nname: sea\n---\nRead them.', undefined, 'sea', 'sea'],
  ['Read them.', 'notes/sea.md', 'sea', 'sea'],
])('%j at %s is completed', (text, path, name, description) => {
  expect(MarkdownSkill.fromSource(text, path)).toMatchObject({ name, description });
});

test.each(['', 'No heading.', '---\nname: a\n# Heading'])('%j is no skill', (source) => {
  const onDiagnostic = vi.fn();
  expect(() => MarkdownSkill.fromSource(source)).toThrow(/frontmatter/);
  expect(names(SkillLoader.fromSources([{ source }, { source: skillText('b') }], { onDiagnostic }))).toEqual(['b']);
  expect(onDiagnostic).toHaveBeenCalledOnce();
});

test('named files load whatever they are called, and a SKILL.md keeps its supporting files', async () => {
  const heard = warnings();
  const root = folder({ ...files, 'prompt.txt': Buffer.from(`\ufeff${skillText('wide')}`, 'utf16le') });
  const skills = await SkillLoader.fromFiles(['prompt.txt', 'gone.md', 'recipes/SKILL.md'].map((p) => join(root, p)));
  expect(names(skills)).toEqual(['wide', 'recipes']);
  expect(heard()).toEqual([expect.stringContaining('gone.md')]);
  const llm = scriptedModel('Leek pie.');
  expect(await skills[1].execute({ query: 'Dinner?' }, llm)).toEqual({ output: 'Leek pie.' });
  expect(llm.calls[0].tools).toEqual(['read_resource']);
});
