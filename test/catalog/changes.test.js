import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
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
    const stateOf = async (skills) => [
      skills.list(),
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
          const before = edited.list();
          if (content) files[`p${place}/SKILL.md`] = content;
          else delete files[`p${place}/SKILL.md`];
          source.replace(files);
          await edited.refresh();
          const after = edited.list();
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
    /** Lets the scans that follow a change end, so that only a new event can show the next one. */
    const settle = () => sleep(700);
    const shows = (descriptions) =>
      expect.poll(() => skills.list().map(({ description }) => description)).toEqual(descriptions);
    await settle();
    return { base, skills, at, settle, shows };
  }

  it('shows an edit, an atomic save and a deletion', async () => {
    const { at, shows } = await watched({ 'skills/one/SKILL.md': skillText('one') });
    writeFileSync(at('skills/one/SKILL.md'), skillText('one', 'Edited.'));
    await shows(['Edited.']);
    writeFileSync(at('skills/one/.tmp'), skillText('one', 'Saved.'));
    renameSync(at('skills/one/.tmp'), at('skills/one/SKILL.md'));
    await shows(['Saved.']);
    rmSync(at('skills/one'), { recursive: true });
    await shows([]);
  });

  it('goes on watching inside a tree that was moved in', async () => {
    const { at, shows, settle } = await watched({
      'skills/README.md': '',
      'group/deep/one/SKILL.md': skillText('one', 'Moved.'),
    });
    renameSync(at('group'), at('skills/group'));
    await shows(['Moved.']);
    await settle();
    writeFileSync(at('skills/group/deep/one/SKILL.md'), skillText('one', 'Edited.'));
    await shows(['Edited.']);
  });

  it('tells of a change to a supporting file', async () => {
    const { at, skills } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'skills/one/refs/a.md': '',
      'skills/two/SKILL.md': skillText('two'),
    });
    const changes = [];
    skills.onChange(({ ids }) => changes.push(...ids));
    writeFileSync(at('skills/one/refs/a.md'), 'new');
    await expect.poll(() => [...new Set(changes)]).toEqual(['one']);
  });

  it('tells of no change to a file that is left out, but of one to what leaves it out', async () => {
    const { base, skills, settle } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'skills/one/.gitignore': '*.log\nout/\n.gitignore',
      'skills/two/SKILL.md': skillText('two'),
    });
    const changes = new Set();
    skills.onChange(({ ids }) => ids.forEach((id) => changes.add(id)));
    writeFiles(join(base, 'skills'), {
      'one/a.log': '',
      'one/out/a.txt': '',
      'one/.SKILL.md.swp': '',
      'two/a.txt': '',
    });
    await expect.poll(() => changes.has('two')).toBe(true);
    await settle();
    expect([...changes]).toEqual(['two']);
    writeFiles(base, { 'skills/one/.gitignore': '' });
    await expect.poll(() => changes.has('one')).toBe(true);
  });

  it.each([
    ['few', 3],
    ['more than the system queues', 9000],
  ])('goes on watching folders that were replaced, among changes that are %s', async (_, count) => {
    const { base, at, shows, settle } = await watched({ 'skills/group/one/SKILL.md': skillText('one') });
    for (let n = 0; n < count; n++) writeFileSync(at(`skills/${n % 2}.txt`), 'x');
    rmSync(at('skills/group'), { recursive: true });
    writeFiles(base, {
      'skills/group/one/SKILL.md': skillText('one', 'A.'),
      'skills/new/two/SKILL.md': skillText('two', 'B.'),
    });
    await shows(['A.', 'B.']);
    await settle();
    writeFiles(base, { 'skills/group/one/SKILL.md': skillText('one', 'C.') });
    await shows(['C.', 'B.']);
    await settle();
    writeFiles(base, { 'skills/new/two/SKILL.md': skillText('two', 'D.') });
    await shows(['C.', 'D.']);
  });

  it('misses no change in one source while another fills the queue that they share', async () => {
    const [busy, quiet] = [await watched({ 'skills/0.txt': '' }), await watched({ 'skills/notes.txt': '' })];
    for (let n = 0; n < 20_000; n++) writeFileSync(busy.at(`skills/${n % 2}.txt`), 'x');
    writeFiles(quiet.base, { 'skills/one/SKILL.md': skillText('one', 'A.') });
    await quiet.shows(['A.']);
    await quiet.settle();
    writeFiles(quiet.base, { 'skills/one/SKILL.md': skillText('one', 'B.') });
    await quiet.shows(['B.']);
  });

  it('goes on watching a root that was replaced, and a package that a link leads to', async () => {
    const { base, at, shows, settle } = await watched({ 'skills/one/SKILL.md': skillText('one') });
    rmSync(at('skills'), { recursive: true });
    writeFiles(base, {
      'skills/node_modules/one/SKILL.md': skillText('one', 'A.'),
      'skills/one': { symlink: 'node_modules/one' },
    });
    await shows(['A.']);
    await settle();
    writeFiles(base, { 'skills/node_modules/one/SKILL.md': skillText('one', 'B.') });
    await shows(['B.']);
    await settle();
    writeFiles(base, { 'skills/two/SKILL.md': skillText('two', 'C.') });
    await shows(['B.', 'C.']);
  });

  it('in a large folder, tells of changes in the subfolders of a skill that has been looked at', async () => {
    const root = folder({ ...manySkills(2001), 'skill-1/refs/deep/a.md': '', 'skill-2/refs/a.md': '' });
    const skills = await opened(root, { watch: true, cache: false });
    const changes = new Set();
    skills.onChange(({ ids }) => ids.forEach((id) => changes.add(id)));
    for (const [id, path] of [
      ['skill-1', 'refs/deep/a.md'],
      ['skill-2', 'refs/a.md'],
    ]) {
      await skills.read(id, path);
      const editIsHeard = () => {
        writeFileSync(join(root, id, path), 'new');
        return changes.has(id);
      };
      await expect.poll(editIsHeard).toBe(true);
    }
  });

  it("in a large folder, watches inside a group that has taken a skill's place", async () => {
    const files = Object.entries(manySkills(2001)).map(([path, text]) => [`skills/${path}`, text]);
    const { base, skills, at, settle } = await watched({
      ...Object.fromEntries(files),
      'group/inner/SKILL.md': skillText('inner', 'A.'),
    });
    renameSync(at('skills/skill-1'), at('old'));
    renameSync(at('group'), at('skills/skill-1'));
    await expect.poll(() => skills.get('inner')?.description).toBe('A.');
    await settle();
    writeFiles(base, { 'skills/skill-1/inner/SKILL.md': skillText('inner', 'B.') });
    await expect.poll(() => skills.get('inner').description).toBe('B.');
  });

  it('sees edits behind linked folders and linked main files', async () => {
    const { at, shows } = await watched({
      'store/one/SKILL.md': skillText('one', 'A.'),
      'two.md': skillText('two', 'B.'),
      'skills/one': { symlink: '../store/one' },
      'skills/two/SKILL.md': { symlink: '../../two.md' },
    });
    writeFileSync(at('store/one/SKILL.md'), skillText('one', 'C.'));
    await shows(['C.', 'B.']);
    writeFileSync(at('two.md'), skillText('two', 'D.'));
    await shows(['C.', 'D.']);
  });

  it('follows a root that goes and comes back, or that is a link which is moved', async () => {
    const { base, at, shows, settle } = await watched({
      'skills/one/SKILL.md': skillText('one'),
      'v2/one/SKILL.md': skillText('one', 'Second.'),
    });
    rmSync(at('skills'), { recursive: true });
    await shows([]);
    symlinkSync('v2', at('skills'));
    await shows(['Second.']);
    await settle();
    writeFiles(base, { 'v2/one/SKILL.md': skillText('one', 'Third.') });
    await shows(['Third.']);
  });
});
