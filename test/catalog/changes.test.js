import { appendFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { memorySource, openSkills } from 'skillway';
import { describe, expect, it } from 'vitest';
import { codesOf, idsOf, manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

describe('without watching', () => {
  it('reloads a skill that a read finds changed, and withdraws one that broke', async () => {
    const root = folder({ 'one/SKILL.md': skillText('one') });
    const skills = await opened(root);
    const { isCurrent } = await skills.open('one', 'SKILL.md');
    expect(isCurrent()).toBe(true);

    writeFiles(root, { 'one/SKILL.md': skillText('one', 'New.', { body: 'New body.' }) });
    expect(isCurrent()).toBe(false);
    expect(await skills.load('one')).toMatchObject({ description: 'New.', body: '\nNew body.' });

    writeFiles(root, { 'one/SKILL.md': '---\nname: one\n---\n' });
    await expect(skills.read('one', 'SKILL.md')).rejects.toMatchObject({ code: 'skill-not-found' });
    expect(codesOf(skills)).toEqual(['missing-description']);
  });

  it('keeps the last good state of a source that goes down, and says so', async () => {
    const source = memorySource({ 'one/SKILL.md': skillText('one') });
    const skills = await opened(source);
    source.scan = () => Promise.reject(new Error('No route.'));
    await skills.refresh();
    expect([idsOf(skills), codesOf(skills), skills.healthy]).toEqual([['one'], ['source-down'], false]);
    delete source.scan;
    await skills.refresh();
    expect([codesOf(skills), skills.healthy]).toEqual([[], true]);
  });

  it('gives, after any edits, just what a fresh start gives', async () => {
    const words = fc
      .array(fc.constantFrom('tide', 'bread', 'knot', 'rose', 'map'), { maxLength: 4 })
      .map((all) => all.join(' '));
    const text = fc
      .tuple(fc.constantFrom('a', 'b', 'c'), words)
      .map(([name, description]) => skillText(name, description));
    const edit = fc.tuple(fc.nat(11), fc.option(text));
    const ids = ['a', 'b', 'c'].flatMap((name) => [name, ...Array.from({ length: 12 }, (_, at) => `p${at}/${name}`)]);
    // A copy of a skill is not listed. It can be read by its id, so its changes are announced too.
    const everySkill = (skills) => ids.map((id) => skills.get(id)).filter((skill, at) => skill?.id === ids[at]);
    const stateOf = async (skills) => [
      skills.list(),
      everySkill(skills),
      skills.diagnostics,
      await skills.search('tide bread knot', { limit: 20 }),
    ];
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { maxLength: 25, size: 'max' }), async (edits) => {
        const files = {};
        const source = memorySource();
        const edited = await openSkills(source);
        const announced = [];
        edited.onChange(({ ids }) => announced.push(...ids));
        for (const [place, content] of edits) {
          const before = everySkill(edited);
          if (content) files[`p${place}/SKILL.md`] = content;
          else delete files[`p${place}/SKILL.md`];
          source.replace(files);
          await edited.refresh();
          const after = everySkill(edited);
          expect(after).toHaveLength(Object.values(files).filter((each) => /description: \w/.test(each)).length);
          const differing = [...before, ...after].filter((skill) => before.includes(skill) !== after.includes(skill));
          expect(new Set(announced.splice(0))).toEqual(new Set(differing.map(({ id }) => id)));
        }
        expect(await stateOf(edited)).toEqual(await stateOf(await openSkills(memorySource(files))));
      }),
      { numRuns: 40 },
    );
  });
});

describe('watching', () => {
  async function watched(files) {
    const base = folder(files);
    const skills = await opened(join(base, 'skills'), { watch: true });
    const at = (path) => join(base, path);
    const shows = (descriptions) =>
      expect.poll(() => skills.list().map(({ description }) => description)).toEqual(descriptions);
    /** A scan left over from an earlier change may show one edit. Only a watch shows six in a row. */
    async function follows(path, name = basename(dirname(path))) {
      for (let round = 1; round <= 6; round++) {
        const description = `Edited${'!'.repeat(round)}`;
        writeFileSync(at(path), skillText(name, description));
        await expect.poll(() => skills.get(name)?.description).toBe(description);
      }
    }
    return { base, skills, at, shows, follows };
  }

  /** The ids that are announced from now on. */
  function changesOf(skills) {
    const changes = new Set();
    skills.onChange(({ ids }) => ids.forEach((id) => changes.add(id)));
    return changes;
  }

  /** Edits a supporting file until its skill is announced, which no scan does without the event. */
  async function hears(skills, id, file) {
    const changes = changesOf(skills);
    await expect.poll(() => (appendFileSync(file, 'x'), changes.has(id))).toBe(true);
  }

  it('shows an edit, an atomic save and a deletion', async () => {
    const { at, shows, follows } = await watched({ 'skills/one/SKILL.md': skillText('one') });
    await follows('skills/one/SKILL.md');
    writeFileSync(at('skills/one/.tmp'), skillText('one', 'Saved.'));
    renameSync(at('skills/one/.tmp'), at('skills/one/SKILL.md'));
    await shows(['Saved.']);
    rmSync(at('skills/one'), { recursive: true });
    await shows([]);
  });

  it('goes on watching inside a tree that was moved in', async () => {
    const { at, shows, follows } = await watched({
      'skills/zero/SKILL.md': skillText('zero'),
      'group/deep/one/SKILL.md': skillText('one', 'Moved.'),
    });
    await follows('skills/zero/SKILL.md');
    rmSync(at('skills/zero'), { recursive: true });
    renameSync(at('group'), at('skills/group'));
    await shows(['Moved.']);
    await follows('skills/group/deep/one/SKILL.md');
  });

  it('tells of a change to a supporting file', async () => {
    const { at, skills } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'skills/one/refs/a.md': '',
      'skills/two/SKILL.md': skillText('two'),
    });
    const changes = changesOf(skills);
    await hears(skills, 'one', at('skills/one/refs/a.md'));
    expect([...changes]).toEqual(['one']);
  });

  it('tells of no change to a file that is left out, but of one to what leaves it out', async () => {
    const { base, skills, at } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'skills/one/.gitignore': '*.log\nout/\n.gitignore',
      'skills/before/SKILL.md': skillText('before'),
      'skills/after/SKILL.md': skillText('after'),
    });
    const changes = changesOf(skills);
    // Events come in order, so those between these two edits have been handled.
    await hears(skills, 'before', at('skills/before/a.txt'));
    writeFiles(at('skills/one'), { 'a.log': '', 'out/a.txt': '', '.SKILL.md.swp': '' });
    await hears(skills, 'after', at('skills/after/a.txt'));
    expect([...changes]).toEqual(['before', 'after']);
    writeFiles(base, { 'skills/one/.gitignore': '' });
    await expect.poll(() => changes.has('one')).toBe(true);
  });

  it.each([
    ['few', 3],
    ['more than the system queues', 9000],
  ])('goes on watching folders that were replaced, among changes that are %s', async (_, count) => {
    const { base, at, shows, follows } = await watched({ 'skills/group/one/SKILL.md': skillText('one') });
    await follows('skills/group/one/SKILL.md');
    for (let n = 0; n < count; n++) appendFileSync(at(`skills/${n % 2}.txt`), 'x');
    rmSync(at('skills/group'), { recursive: true });
    writeFiles(base, {
      'skills/group/one/SKILL.md': skillText('one', 'A.'),
      'skills/new/two/SKILL.md': skillText('two', 'B.'),
    });
    await shows(['A.', 'B.']);
    await follows('skills/group/one/SKILL.md');
    await follows('skills/new/two/SKILL.md');
  });

  it('misses no change in one source while another fills the queue that they share', async () => {
    const files = { 'skills/zero/SKILL.md': skillText('zero') };
    const [busy, quiet] = [await watched(files), await watched(files)];
    await Promise.all([busy, quiet].map(({ follows }) => follows('skills/zero/SKILL.md')));
    for (let n = 0; n < 20_000; n++) appendFileSync(busy.at(`skills/${n % 2}.txt`), 'x');
    writeFiles(quiet.base, { 'skills/one/SKILL.md': skillText('one', 'A.') });
    await expect.poll(() => idsOf(quiet.skills)).toEqual(['one', 'zero']);
    await quiet.follows('skills/one/SKILL.md');
  });

  it('goes on watching a root that was replaced, and a package that a link leads to', async () => {
    const { base, at, shows, follows } = await watched({ 'skills/one/SKILL.md': skillText('one') });
    await follows('skills/one/SKILL.md');
    rmSync(at('skills'), { recursive: true });
    writeFiles(base, {
      'skills/node_modules/one/SKILL.md': skillText('one', 'A.'),
      'skills/one': { symlink: 'node_modules/one' },
    });
    await shows(['A.']);
    await follows('skills/node_modules/one/SKILL.md');
    writeFiles(base, { 'skills/two/SKILL.md': skillText('two') });
    await follows('skills/two/SKILL.md');
  });

  it('in a large folder, tells of a change deep in a skill that nobody has read', async () => {
    const root = folder({ ...manySkills(2001), 'skill-1/refs/deep/a.md': '' });
    const skills = await opened(root, { watch: true, cache: false });
    await hears(skills, 'skill-1', join(root, 'skill-1/refs/deep/a.md'));
  });

  it("watches inside a group that has taken a skill's place", async () => {
    const files = Object.entries(manySkills(3)).map(([path, text]) => [`skills/${path}`, text]);
    const { skills, at, follows } = await watched({
      ...Object.fromEntries(files),
      'group/inner/SKILL.md': skillText('inner', 'A.'),
    });
    await hears(skills, 'skill-2', at('skills/skill-2/a.txt'));
    renameSync(at('skills/skill-1'), at('old'));
    renameSync(at('group'), at('skills/skill-1'));
    await expect.poll(() => skills.get('inner')?.description).toBe('A.');
    await follows('skills/skill-1/inner/SKILL.md');
  });

  it('sees edits behind linked folders and linked main files', async () => {
    const { follows } = await watched({
      'store/one/SKILL.md': skillText('one', 'A.'),
      'two.md': skillText('two', 'B.'),
      'skills/one': { symlink: '../store/one' },
      'skills/two/SKILL.md': { symlink: '../../two.md' },
    });
    await follows('store/one/SKILL.md');
    await follows('two.md', 'two');
  });

  it('follows a root that goes and comes back, or that is a link which is moved', async () => {
    const { at, shows, follows } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'v2/one/SKILL.md': skillText('one', 'Second.'),
    });
    rmSync(at('skills'), { recursive: true });
    await shows([]);
    symlinkSync('v2', at('skills'));
    await shows(['Second.']);
    await follows('v2/one/SKILL.md');
  });
});
