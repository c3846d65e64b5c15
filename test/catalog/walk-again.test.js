import { existsSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { walkAgain } from '../../src/sources/folder/walk-again.ts';
import { walk } from '../../src/sources/folder/walk.ts';
import { folder, skillText, writeFiles } from '../support/folders.js';

const pathOf = (leaves) =>
  fc
    .tuple(fc.array(fc.constantFrom('a', 'b', 'c', '.cache'), { minLength: 1, maxLength: 3 }), leaves)
    .map(([folders, leaf]) => join(...folders, leaf));
const file = pathOf(fc.constantFrom('SKILL.md', 'SKILL.md', 'skill.md', 'x.skill.md', 'SKILL.md.txt', 'pyvenv.cfg'));
const anything = fc.oneof(file, pathOf(fc.constant('')));
const step = fc.oneof(
  { weight: 8, arbitrary: fc.record({ path: file, text: fc.string() }) },
  { weight: 3, arbitrary: fc.record({ path: anything }) },
  { weight: 1, arbitrary: fc.record({ path: anything, target: anything }) },
);

/** Returns the real path that changed, as a watcher would hear it. A step that the tree does not allow changes less. */
function take(root, { path, text, target }) {
  let real = join(root, path);
  try {
    rmSync(real, { recursive: true, force: true });
    if (text !== undefined || target) writeFiles(root, { [path]: text ?? { symlink: join(root, target) } });
    real = join(realpathSync(dirname(real)), basename(real));
  } catch {}
  return real;
}

const stateOf = ({ skills, groups, links, diagnostics }) => ({
  skills,
  groups,
  links,
  diagnostics: diagnostics.map(({ path, code }) => `${path} ${code}`).sort(),
});

it('finds, by looking only where things changed, what a whole walk finds', async () => {
  let shortcuts = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(step, { maxLength: 3 }), { minLength: 10, maxLength: 20 }), async (batches) => {
      const root = folder();
      let walked = await walk(root, {});
      for (const steps of batches) {
        const deadLinks = [...walked.links.keys()].filter((link) => !existsSync(link));
        const changed = steps.map((each) => take(root, each));
        // The watcher polls the links, and asks for a whole walk when one comes to life.
        const again = deadLinks.some(existsSync) ? undefined : await walkAgain(walked, changed, {});
        const whole = await walk(root, {});
        if (again) expect(stateOf(again)).toEqual(stateOf(whole));
        shortcuts += Number(again !== undefined);
        walked = again ?? whole;
      }
    }),
    { numRuns: 100 },
  );
  expect(shortcuts).toBeGreaterThan(300);
});

it('does not look at the other skills again', async () => {
  const root = folder({ 'one/SKILL.md': skillText('one'), 'two/SKILL.md': skillText('two') });
  const before = await walk(root, {});
  writeFiles(root, { 'one/SKILL.md': 'Edited.', 'two/SKILL.md': 'Edited.' });
  const { skills } = await walkAgain(before, [join(root, 'one/SKILL.md')], {});
  expect(skills.get(join(root, 'one')).size).toBe(7);
  expect(skills.get(join(root, 'two'))).toBe(before.skills.get(join(root, 'two')));
});
