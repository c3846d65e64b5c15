import { expect, it } from 'vitest';
import { manySkills } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

const project = () =>
  folder({
    'skills/tides/SKILL.md': skillText('tides', 'Looks up high water for a harbour.'),
    '.claude/skills/bread/SKILL.md': skillText('bread', '"Schedules a \\e[2J sourdough bake."'),
    'home/.agents/skills/knots/SKILL.md': skillText('knots'),
  });

it("lists the project's folders, and the user's on request", async () => {
  const cwd = project();
  const { stdout, status } = await skillway(['list'], { cwd });
  expect([status, stdout]).toEqual([
    0,
    'bread  Schedules a [2J sourdough bake.\ntides  Looks up high water for a harbour.\n',
  ]);
  const { skills } = JSON.parse(
    (await skillway(['list', '--user', '--json'], { cwd, env: { HOME: `${cwd}/home` } })).stdout,
  );
  expect(skills.map(({ id }) => id)).toEqual(['bread', 'knots', 'tides']);
});

it('shows a ranking with the words behind it', async () => {
  const cwd = project();
  expect((await skillway(['search', 'high', 'water', 'today'], { cwd })).stdout).toMatch(
    /^1\. tides .*\n.*\n +matched: high, water\n$/,
  );
  const { hits } = JSON.parse((await skillway(['search', 'sourdough', '--json', '--from', '.claude'], { cwd })).stdout);
  expect(hits).toMatchObject([{ id: 'bread', matched: ['sourdough'] }]);
});

it('prints the prompt block within a budget, and says what it left out', async () => {
  const { stdout, stderr } = await skillway([
    'list',
    '--format',
    'prompt',
    '--budget',
    '200',
    '--from',
    folder(manySkills(10)),
  ]);
  const shown = stdout.match(/<skill>/g).length;
  expect(stdout.trim().length / 4).toBeLessThanOrEqual(200);
  expect(stderr).toContain(`Left out ${10 - shown} skills, over the budget: `);
});

it('fails on a mistyped folder or flag, and says how to fill an empty folder', async () => {
  const cwd = folder();
  expect(await skillway(['list', '--from', 'skils'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no folder .*skils/),
  });
  expect((await skillway(['search', 'x', '--limit', '0'], { cwd })).status).toBe(2);
  expect(await skillway(['list'], { cwd })).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('skillway new'),
  });
});

it('sums up many diagnostics in a few lines', async () => {
  const broken = Array.from({ length: 60 }, (_, n) => [`s${n}/SKILL.md`, n % 2 ? 'No header.' : skillText('twin')]);
  const { stderr } = await skillway(['list', '--from', folder(Object.fromEntries(broken))]);
  expect(stderr.trim().split('\n')).toHaveLength(6);
  expect(stderr).toContain('27 more');
});

it.each([
  ['list', '--from', 'postgres:/app:hunter2@127.0.0.1/skills'],
  ['list', '--form=postgres://app:hunter2@127.0.0.1/skills'],
])('quotes no password of a mistyped argument: %s %s', async (...args) => {
  const { status, stderr } = await skillway(args, { cwd: folder() });
  expect([status, stderr]).toEqual([2, expect.stringContaining('app:***@127.0.0.1')]);
});

it('neither lists the skill that `connect` writes, nor warns that it stands in two folders', async () => {
  const cwd = project();
  await skillway(['connect', 'claude-code', 'codex', '--no-verify'], { cwd, env: { HOME: `${cwd}/home` } });
  expect(await skillway(['list'], { cwd })).toMatchObject({
    stdout: expect.stringMatching(/^bread .*\ntides .*\n$/),
    stderr: '',
  });
});
