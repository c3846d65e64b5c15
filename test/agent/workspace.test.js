// What needs no working sandbox. test/interop/workspace.test.js has the rest.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { openSkills } from 'skillway';
import { AgentSkill, defineFunctionTool, openWorkspace, SkillRunner } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { expect, test } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

test('a folder that must not be written is refused', async () => {
  const root = folder({ file: '', 'tides/SKILL.md': skillText('tides'), up: { symlink: homedir() } });
  const refusals = [
    [homedir(), 'home folder'],
    [dirname(homedir()), 'home folder'],
    [join(root, 'up'), 'home folder'],
    [join(root, 'file'), 'is a file'],
    [join(root, 'tides'), 'is a skill'],
    [join(root, '.git'), 'settings'],
    [join(root, '.ssh'), 'credentials'],
    [join(root, '[old]'), 'no path with'],
    ['', 'no folder'],
    ...['.git/hooks', '.agents/skills/tides/scripts'].map((path) => [join(folder(), path), 'settings']),
  ];
  for (const [path, why] of refusals)
    await expect(openWorkspace(path)).rejects.toMatchObject({
      code: 'bad-workspace',
      message: expect.stringContaining(why),
    });
});

test("without the sandbox's programs, the command refuses before it asks a model", async () => {
  const args = ['run', '--from', folder({ 'tides/SKILL.md': skillText('tides') }), '-m', 'ollama:m', 'Go'];
  const env = { PATH: folder(), SKILLWAY_BASE_URL: 'http://127.0.0.1:9' };
  const { status, stderr } = await skillway([...args, '--workspace', folder()], { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*nothing was run.*install.*ripgrep/)]);
  expect((await skillway([...args, '--allow-net', 'example.com'], { env })).stderr).toContain('needs --workspace');
});

test('without a workspace, the model is told that nothing runs', async () => {
  const files = {
    'moon/SKILL.md': skillText('moon'),
    'moon/phase.sh': 'echo full',
    'tides/SKILL.md': skillText('tides', 'Tides.', { body: '```sh\ndate\n```' }),
  };
  const llm = scriptedModel('Done.');
  const runner = new SkillRunner({ llm, skills: await openSkills(folder(files)) });
  for (const name of ['moon', 'tides']) await runner.runSkill(name, 'Now?');
  expect(llm.calls.map(({ tools }) => tools)).toEqual([['read_resource'], []]);
  for (const { messages } of llm.calls) expect(messages[0].content).toContain('You cannot run scripts or commands');
});

test('tools under * go to every skill', async () => {
  const tool = (name) => defineFunctionTool({ name, description: name, func: () => '' });
  const skills = ['moon', 'tides'].map((name) => new AgentSkill({ name, description: name }));
  const llm = scriptedModel('Done.');
  const runner = new SkillRunner({ llm, skills, tools: { '*': [tool('clock')], tides: [tool('table')] } });
  for (const { name } of skills) await runner.runSkill(name, 'Now?');
  expect(llm.calls.map(({ tools }) => tools)).toEqual([['clock'], ['table', 'clock']]);
});
