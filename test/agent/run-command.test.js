import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { bin, skillway } from '../support/command.js';
import { folder } from '../support/folders.js';
import { files } from './example-skills.js';
import { gate, modelServer, noModelSettings } from './model-server.js';

async function setUp(replies) {
  const server = await modelServer(replies);
  const settings = { SKILLWAY_FROM: folder(files), SKILLWAY_MODEL: 'm', SKILLWAY_BASE_URL: server.baseURL };
  const env = { ...noModelSettings, ...settings };
  return { ...server, env, run: (args, input) => skillway(['run', ...args], { env, input }) };
}

test('the answer streams to stdout, and the choice goes to stderr', async () => {
  const hold = gate();
  const { env } = await setUp([{ text: ['At noon.'], hold }]);
  const child = spawn(process.execPath, [bin, 'run', 'When is high tide?'], { env: { ...process.env, ...env } });
  const first = async (stream) => String(await once(stream, 'data'));
  expect(await Promise.all([first(child.stderr), first(child.stdout)])).toEqual([
    'skill: tides (by rule)\n',
    'At noon.',
  ]);
  hold.open();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a skill reads its files, and control codes do not reach the terminal', async () => {
  const calls = [{ name: 'read_resource', input: { uri: 'references/pantry.md' } }];
  const { run, requests } = await setUp([{ calls }, 'Leek\u001b[2J pie.']);
  const result = await run(['--skill', 'recipes', 'Dinner', 'now']);
  expect(result).toMatchObject({ status: 0, stdout: 'Leek[2J pie.\n' });
  expect(result.stderr).toContain('tool: read_resource');
  expect(requests[1].body.messages.at(-1).content).toBe('Flour and leeks.');
});

test('--json gives the whole result, and - reads the request from stdin', async () => {
  const { run, requests } = await setUp(['At noon.']);
  const { stdout } = await run(['--json', '-'], 'When is\nhigh tide?');
  expect(JSON.parse(stdout)).toMatchObject({ output: 'At noon.', skill: 'tides', usage: { totalTokens: 15 } });
  expect(requests[0].body.messages.at(-1).content).toBe('When is\nhigh tide?');
});

test('with no query it is a chat, a line a turn', async () => {
  const { run, requests } = await setUp(['At noon.', 'At one.', 'Leek pie.']);
  const { stdout } = await run([], 'When is high tide?\r\n\n/tides Dover\n/clear\n/recipes Dinner\n/exit\nUnread\n');
  expect(stdout).toBe('At noon.\nAt one.\nLeek pie.\n');
  expect(requests.map(({ body }) => body.messages.length)).toEqual([2, 4, 2]);
});

test.each([
  [{}, 0, 'empty'],
  [{ text: ['At'], truncated: true }, 0, 'length limit'],
  [{ text: ['At'], cut: 'end' }, 2, 'ended before it was complete'],
])('an answer that is not whole is never passed off as one: %#', async (reply, status, words) => {
  const { run } = await setUp([reply]);
  expect(await run(['/tides now'])).toMatchObject({ status, stderr: expect.stringContaining(words) });
});

test('a missing model, key or server gets one line that says what to set', async () => {
  const { env, close } = await setUp([]);
  await close();
  for (const [model, variable] of [
    ['', 'SKILLWAY_MODEL'],
    ['anthropic:m', 'ANTHROPIC_API_KEY'],
    ['m', 'correct the base URL'],
  ]) {
    const result = await skillway(['run', 'Who?'], { env: { ...env, SKILLWAY_MODEL: model } });
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(`^error: .*${variable}.*\n$`) });
  }
});
