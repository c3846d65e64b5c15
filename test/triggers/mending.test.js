import { expect, test } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

const files = {
  'skills/tides/SKILL.md': skillText('tides', 'Tide tables for mussels. Use for "when is high water".'),
  'skills/recipes/SKILL.md': skillText('recipes', 'Suggests a recipe for mussels or bread.'),
  'skills/tides/evals/trigger-eval.json': `[
    // Easy.
    { "query": "When is high water?", "should_trigger": true },
    { "query": "Suggest a recipe for mussels", "should_trigger": true, },
  ]`,
};
const run = (...args) => skillway(['test', ...args], { cwd: folder(files) });

test('a failure has both scores and the deciding words, and a pasted request is marked', async () => {
  const [pasted, failed] = JSON.parse((await run('--json')).stdout).results;
  expect(pasted).toMatchObject({ passed: true, pasted: true, line: 3 });
  expect(failed.pasted).toBeUndefined();
  expect(failed.contenders).toMatchObject([
    { id: 'tides', words: ['mussels'], decidingWords: [] },
    { id: 'recipes', decidingWords: [expect.stringMatching(/^suggest$/i), 'recipe'] },
  ]);
  expect(failed.contenders[1].score).toBeGreaterThan(failed.contenders[0].score);

  const { stdout } = await run();
  expect(stdout).toMatch(
    /tides scores \d+\.\d\d; both have: mussels\n +recipes scores \d+\.\d\d; it alone has: suggest, recipe/i,
  );
  expect(stdout).toMatch(/prove nothing \(1\)\n {2}tides: "When is high water\?"/);
});

test('annotations stand on the line of the case, and are errors only if the run fails', async () => {
  const file = 'file=skills/tides/evals/trigger-eval.json';
  const { status, stdout } = await run('--format', 'github');
  expect([status, ...stdout.match(/^::.*?::/gm)]).toEqual([
    1,
    `::warning ${file},line=3,title=pasted-request::`,
    `::error ${file},line=4,title=trigger-failed::`,
  ]);
  expect((await run('--format', 'github', '--threshold', '0.5')).stdout).not.toContain('::error');
});

test.each(['{\n"version": 1,\n"operations": [,]}', '{\n"version": 1,\n"a": "b\nc"}'])(
  'a patch that is not JSON gives its line: %j',
  async (input) => {
    const { stderr } = await skillway(['patch', 'skills/tides', '-'], { cwd: folder(files), input });
    expect(stderr).toMatch(/PATCH_NOT_JSON.* at line 3, column/);
  },
);
