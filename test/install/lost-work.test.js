import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addSkills } from '../../src/install/add.ts';
import { installSkills } from '../../src/install/install.ts';
import { removeSkills } from '../../src/install/remove.ts';
import { updateSkills } from '../../src/install/update.ts';
import { runProgram } from '../support/command.js';
import { folder } from '../support/folders.js';
import { withInterruptions } from './inject.js';
import { change, commitAll, git, project, steps, treeOf } from './project.js';

const KEPT = '.agents/.skills.skillway-kept';
const release = (number) => ({
  'tides/SKILL.md': steps('tides', { 9: `Release ${number}.` }),
  'tides/same.md': 'same\n',
  'tides/deep/moving.md': `Release ${number}.\n`,
});

async function installed() {
  const source = folder(release(0));
  const here = project(folder({ '.gitignore': '.env\n' }));
  await addSkills(source, { project: here.root });
  const commands = {
    add: () => addSkills(source, { project: here.root }),
    install: () => installSkills({ project: here.root }),
    update: () => updateSkills({ project: here.root }),
    remove: () => removeSkills(['tides'], { project: here.root }),
  };
  return { source, here, commands };
}

/** Saves as editors do: into the file, or by renaming a new file over it. */
function save(file, text, byRename) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(byRename ? `${file}.tmp` : file, text);
  if (byRename) renameSync(`${file}.tmp`, file);
}

describe.each(['update', 'remove'])('a file that is saved at any step of %s is still there', (command) => {
  test.each([
    ['new/note.md', false],
    ['.env', true],
    ['same.md', false],
    ['deep/moving.md', true],
  ])('%s', async (path, byRename) => {
    let step = 1;
    for (; ; step++) {
      const { source, here, commands } = await installed();
      here.edit('tides', { '.env': 'KEY=1' });
      change(source, release(1));
      let changes = 0;
      const interrupt = () => ++changes === step && save(here.skill('tides', path), 'mine', byRename);
      const { skills } = await withInterruptions(here.root, interrupt, commands[command]);
      if (changes < step) break;
      expect(here.files('tides'), `step ${step}`).toMatchObject({ '.env': 'KEY=1', [path]: 'mine' });
      if (skills[0].status === 'failed') expect(skills[0].code).toBe('folder-changed');
    }
    expect(step).toBeGreaterThan(15);
  });
});

test.each([true, false])(
  'a second save, while the first is moved over, stays too (by rename: %s)',
  async (byRename) => {
    for (let delay = 1; delay <= 12; delay++) {
      const { source, here, commands } = await installed();
      change(source, release(1));
      const file = here.skill('tides', 'same.md');
      let since;
      const interrupt = ({ name, path }) => {
        if (since !== undefined && ++since === delay) save(file, 'second', byRename);
        if (since !== undefined || name !== 'renameSync' || path !== here.skill('tides')) return;
        save(file, 'first', true);
        since = -1;
      };
      await withInterruptions(here.root, interrupt, commands.update);
      expect(here.files('tides')['same.md'], `delay ${delay}`).toBe(since >= delay ? 'second' : 'first');
      expect(Object.keys(here.files('tides')).sort()).toEqual(['SKILL.md', 'deep/moving.md', 'same.md']);
    }
  },
);

describe('after a kill between the two renames', () => {
  async function killed() {
    const { source, here, commands } = await installed();
    commitAll(here.root);
    here.edit('tides', { '.env': 'KEY=1', 'SKILL.md': steps('tides', { 1: 'Mine.', 9: 'Release 0.' }) });
    change(source, release(1));
    await withInterruptions(here.root, () => !existsSync(here.skill('tides')) && 'kill', commands.update);
    expect(here.files('tides')).toBeUndefined();
    return here;
  }
  const merged = { '.env': 'KEY=1', 'SKILL.md': steps('tides', { 1: 'Mine.', 9: 'Release 1.' }) };

  test('git restore and git clean cost no edit', async () => {
    const here = await killed();
    git(here.root, 'restore', '.');
    git(here.root, 'clean', '-fd');
    expect((await here.run('update')).status).toBe(0);
    expect([here.files('tides'), existsSync(join(here.root, KEPT))]).toMatchObject([merged, false]);
  });

  test('a save into the folder costs none either', async () => {
    const here = await killed();
    here.edit('tides', { 'note.md': 'mine' });
    expect((await here.run('update')).status).toBe(0);
    expect(here.files('tides')).toMatchObject({ ...merged, 'note.md': 'mine', 'same.md': 'same\n' });
  });

  test("two versions that are both the user's both stay, and the command says where, once", async () => {
    const here = await killed();
    here.edit('tides', { '.env': 'KEY=2' });
    const [, kept] = /Take what you need from (.*), and/.exec((await here.run('update')).stderr);
    expect([here.files('tides')['.env'], treeOf(kept)]).toEqual(['KEY=2', { '.env': 'KEY=1' }]);
    expect(git(here.root, 'status', '--porcelain')).not.toContain('kept');
    expect((await here.run('update')).stderr).not.toContain('kept');
  });
});

// Only root can make files that another user cannot delete.
test.runIf(process.getuid?.() === 0).each([0o755, 0o700])(
  "another user's __pycache__ stops no command (mode %i)",
  async (mode) => {
    const { source, here } = await installed();
    await runProgram('chown', ['-R', '65534', here.root, source]);
    here.edit('tides', { 'deep/__pycache__/a.pyc': 'compiled' });
    chmodSync(here.skill('tides', 'deep/__pycache__'), mode);
    const asNobody = async (call, ...args) => {
      process.seteuid(65_534);
      return call(...args, { project: here.root }).finally(() => process.seteuid(0));
    };
    change(source, release(1));
    const { skills, notices } = await asNobody(updateSkills);
    expect([skills[0].status, notices]).toEqual(['updated', [expect.stringContaining(KEPT)]]);
    expect(await asNobody(installSkills)).toMatchObject({ skills: [{ status: 'unchanged' }], notices: [] });
    expect(await asNobody(removeSkills, ['tides'])).toMatchObject({ skills: [{ status: 'removed' }], notices: [] });
  },
);

describe.each([true, false])('with the skills committed: %s', (isCommitted) => {
  const saving = fc.record({
    path: fc.constantFrom('SKILL.md', 'same.md', 'deep/moving.md', '.env', 'notes/a.md'),
    byRename: fc.boolean(),
  });
  const step = fc.integer({ min: 1, max: 45 });
  const action = fc.oneof(
    { weight: 2, arbitrary: fc.record({ kind: fc.constant('save'), saving }) },
    { weight: 1, arbitrary: fc.record({ kind: fc.constant('pull'), undoesUpdate: fc.boolean() }) },
    {
      weight: 5,
      arbitrary: fc.record({
        kind: fc.constantFrom('update', 'update', 'install', 'add', 'remove'),
        saves: fc.array(fc.tuple(step, saving), { maxLength: 2 }),
        killAt: fc.oneof(step, fc.constantFrom('gap', 'never')),
        restores: fc.boolean(),
      }),
    },
  );

  /** A project, and the marks that its user has saved there and has not knowingly overwritten. */
  async function world() {
    const { source, here, commands } = await installed();
    if (isCommitted) commitAll(here.root);
    const marks = new Set();
    let serial = 0;
    function saveMark({ path, byRename }) {
      const file = here.skill('tides', path);
      const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
      const [old, mark] = [/<\d+>/.exec(text)?.[0], `<${++serial}>`];
      marks.delete(old);
      marks.add(mark);
      const place = old ?? (text.includes('Step 1.') ? 'Step 1.' : /$/);
      save(file, text.replace(place, mark), byRename);
    }
    const restore = () => isCommitted && !existsSync(here.skill('tides')) && git(here.root, 'restore', '.');

    /** A teammate updates the skill, and where it is committed, may edit it back to what it was. */
    async function pull({ undoesUpdate }) {
      restore();
      const mate = project();
      if (isCommitted) git(here.root, 'add', '-A');
      if (isCommitted) git(here.root, 'commit', '-qm', 'Mine', '--allow-empty');
      if (isCommitted) git(mate.root, 'clone', '-q', here.root, '.');
      else if (existsSync(join(here.root, 'skillway-lock.json')))
        cpSync(join(here.root, 'skillway-lock.json'), join(mate.root, 'skillway-lock.json'));
      await installSkills({ project: mate.root });
      const before = mate.files('tides');
      change(source, release(++serial));
      const [{ status }] = (await addSkills(source, { project: mate.root })).skills;
      if (status !== 'updated') return;
      if (!isCommitted) return change(here.root, { 'skillway-lock.json': mate.lockText() });
      if (undoesUpdate) mate.edit('tides', before);
      commitAll(mate.root);
      git(here.root, 'pull', '-q', mate.root, 'main');
      if (existsSync(join(here.root, '.agents/.skills.skillway-staging'))) return;
      await commands.install();
      expect(here.files('tides')).toMatchObject(mate.files('tides'));
    }

    async function run({ kind, saves, killAt, restores }) {
      if (kind !== 'install') change(source, release(++serial));
      let changes = 0;
      const interrupt = ({ name }) => {
        changes++;
        if (killAt === changes || (killAt === 'gap' && name === 'renameSync' && !existsSync(here.skill('tides'))))
          return 'kill';
        for (const [at, each] of saves) if (at === changes) saveMark(each);
      };
      await withInterruptions(here.root, interrupt, commands[kind]).catch((error) => {
        if (error.code !== 'skill-not-found') throw error;
      });
      if (restores) restore();
    }

    const act = (next) =>
      next.kind === 'save' ? saveMark(next.saving) : next.kind === 'pull' ? pull(next) : run(next);
    return { here, commands, marks, act };
  }

  test('no saved text is lost, however saves, kills, pulls and commands interleave', { timeout: 120_000 }, () =>
    fc.assert(
      fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 9 }), async (actions) => {
        const { here, commands, marks, act } = await world();
        for (const each of actions) await act(each);
        await commands.install();
        const texts = JSON.stringify([here.files('tides'), treeOf(join(here.root, KEPT))]);
        expect([...marks].filter((mark) => !texts.includes(mark))).toEqual([]);
        expect(existsSync(join(here.root, '.agents/.skills.skillway-staging'))).toBe(false);
      }),
      { seed: Number(process.env.SEED ?? 13), numRuns: Number(process.env.RUNS ?? 25) },
    ),
  );
});
