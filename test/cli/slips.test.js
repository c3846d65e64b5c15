// What a newcomer mistypes, and what they are told.
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

const project = (more) => folder({ 'skills/tides/SKILL.md': skillText('tides'), 'patch.json': '{}', ...more });

it.each([
  ['list skills', 'Usage: skillway list [--from SOURCE] [options]'],
  ['serve --from skills', 'Usage: skillway serve [options] [source...]'],
  ['patch tids patch.json', 'Did you mean "tides"?'],
  ['add ./skills tids', 'Did you mean "tides"?'],
  ['add ./skills sourdough', 'that loads. "skillway list --from SOURCE" shows its skills.'],
  ['add postgres://127.0.0.1/skills', 'not installed from a database. Give the URL of a server'],
  ['run hi -m small --base-url localhost:8080', 'Set the base URL to one such as'],
])('%s', async (line, advice) => {
  const { status, stderr } = await skillway(line.split(' '), { cwd: project() });
  expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
});

it('points to --from when a folder was typed into the query', async () => {
  const cwd = folder({ 'library/tides/SKILL.md': skillText('tides') });
  expect((await skillway(['search', 'tides', './library'], { cwd })).stderr).toContain('add --from FOLDER');
});

it('starts no skill whose folder Windows cannot make', async () => {
  const cwd = folder();
  const { status, stderr } = await skillway(['new', 'aux'], { cwd });
  expect([status, stderr, readdirSync(cwd)]).toEqual([2, expect.stringContaining('Windows'), []]);
});

it('does not call a skill untested when its tests cannot be read', async () => {
  const cwd = project({ 'skills/tides/evals/trigger-eval.json': '[,]', 'skills/knots/SKILL.md': skillText('knots') });
  expect(JSON.parse((await skillway(['test', '--json'], { cwd })).stdout).untested).toEqual(['knots']);
});

it('does not advise connecting a project that is connected', async () => {
  const cwd = project();
  expect((await skillway(['doctor'], { cwd })).stderr).toContain('"skillway connect" lets');
  await skillway(['connect', 'codex', '--no-verify'], { cwd });
  expect((await skillway(['doctor'], { cwd })).stderr).toMatch(/faults\. A host that .* by search/);
});

it.each(['server.mts', 'server.cts'])('says that %s needs the library beside it', async (file) => {
  const cwd = folder({ [file]: "export * from 'skillway/framework';" });
  const { status, stderr } = await skillway(['serve', file], { cwd, env: { NODE_PATH: '' } });
  expect([status, stderr]).toEqual([2, expect.stringContaining('not installed in its project. Install the tarball')]);
});

it('answers /help in a chat without the model', async () => {
  const args = ['run', '-m', 'small', '--base-url', 'http://127.0.0.1:0'];
  const { status, stderr } = await skillway(args, { cwd: project(), input: '/help\n' });
  expect([status, stderr]).toEqual([0, expect.stringContaining('/clear forgets')]);
});
