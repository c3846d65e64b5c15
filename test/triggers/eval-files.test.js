import { join } from 'node:path';
import { expect, test } from 'vitest';
import { files } from '../agent/example-skills.js';
import { skillway } from '../support/command.js';
import { folder } from '../support/folders.js';

const TIDE = 'When is high tide?';
const json = JSON.stringify;
const under = (prefix, tree) => Object.fromEntries(Object.entries(tree).map(([path, text]) => [prefix + path, text]));
const grader = (lines) => `---\ntype: tool_used\ntool: Skill\n${lines}\n---\n`;

async function read(own, beside = {}) {
  const cwd = folder({ ...under('skills/', files), ...under('skills/tides/', own), ...beside });
  const { stdout, status } = await skillway(['test', '--json'], { cwd });
  const report = JSON.parse(stdout);
  const cases = report.results.map(({ skills, query, shouldTrigger }) => [skills.join(), query, shouldTrigger]);
  return { ...report, status, cases, cwd };
}

test('trigger sets are found under any of their names, however they were saved', async () => {
  const set = (query, verdict = true) => json([{ query, should_trigger: verdict }]);
  const { cases, diagnostics } = await read({
    'eval_queries.json': `\ufeff${set('a')}\r\n`,
    'evals/eval_set.json': Buffer.from(`\ufeff${set('b', 'false')}`, 'utf16le'),
    'evals/mine.json': json({ queries: [{ prompt: 'c', shouldTrigger: 'Yes' }] }),
    'evals/trigger-eval.json': set(' a '),
    'evals/fixture.json': json([{ query: 'select 1' }]),
    'package.json': '{',
  });
  expect(cases).toEqual([
    ['tides', 'a', true],
    ['tides', 'b', false],
    ['tides', 'c', true],
  ]);
  expect(diagnostics).toEqual([]);
});

test('task prompts are positives, unless they expect a hand-over or say otherwise', async () => {
  const evals = [
    { id: 1, prompt: TIDE, expected_output: 'Uses the skill, and lists the times. Does not use a table.' },
    { id: 2, prompt: 'Dinner?', expected_output: 'Should defer to the recipes skill.' },
    { id: 3, prompt: 'Bill them', assertions: ['Hands off to the invoices skill'] },
    { id: 4, prompt: 'Joke', expectations: ['The skill should not trigger'] },
    { id: 5, question: 'Bake', expected_skill: 'recipes' },
    { id: 6, question: 'Sing', expected_skill: null },
    { id: 7, question: 'Fly', expected_skill: 'kites' },
  ];
  const { cases, skipped } = await read({ 'evals/evals.json': json({ skill_name: 'tides', evals }) });
  expect(cases).toEqual([
    ['tides', TIDE, true],
    ['recipes', 'Bake', true],
    ['tides', 'Sing', false],
  ]);
  expect(skipped.map(({ query }) => query)).toEqual(['Dinner?', 'Bill them', 'Joke', 'Fly']);
});

test("plugin cases are read in both forms, from a skill's folder and from the plugin's", async () => {
  const { cases, skipped } = await read(
    { 'evals/plain/case.yaml': `execution:\n  prompt: ${TIDE}\ncontext:\n  scaffold_script: exit 1\n` },
    {
      '.claude-plugin/plugin.json': json({ name: 'harbour' }),
      'evals/any/prompt.md': 'Anything\n',
      'evals/any/graders/fired.md': grader('min: 1'),
      'evals/cook/prompt.md': '---\r\nmax_turns: 3\r\n---\r\n\r\nBake\r\n',
      'evals/cook/graders/fired.md': grader(String.raw`input_match: '"skill"\s*:\s*"harbour:recipes"'`),
      'evals/cook/graders/quiet.md': grader('input_match: tides\nmin: 0\nmax: 0'),
      'evals/inline/case.yaml':
        'execution: { prompt: Bill }\ngraders:\n  - { type: tool_used, tool: Skill, input_match: recipes }',
      'evals/other/prompt.md': 'Style',
      'evals/other/graders/judge.md': '---\ntype: llm\n---\nPolite?',
    },
  );
  expect(cases).toEqual([
    ['tides', TIDE, true],
    ['recipes,tides', 'Anything', true],
    ['recipes', 'Bake', true],
    ['tides', 'Bake', false],
    ['recipes', 'Bill', true],
  ]);
  expect(skipped).toMatchObject([{ query: 'Style' }]);
});

test.each([
  ['evals/trigger-eval.json', '[\r\n{"query": "a"}\r\n{}]', /JSON.* line 3, column 1/],
  ['evals/trigger-eval.json', '{"query": "a"}', /Write a list/],
  ['evals/trigger-eval.json', '[{"query": "a"}]', /Case 1 has no "should_trigger"/],
  ['evals/trigger-eval.json', '[{"query": "a", "should_trigger": "maybe"}]', /true or false/],
  ['evals/trigger-eval.json', '[null]', /Case 1 has no "query"/],
  ['evals/trigger-eval.json', Buffer.from('["caf\xe9"]', 'latin1'), /UTF-8/],
  ['evals/trigger-eval.json', json([{ query: 'tide '.repeat(20_000), should_trigger: true }]), /64 KiB/],
  ['evals/one/case.yaml', 'execution: [', /YAML/],
  ['evals/one/case.yaml', 'name: one', /no prompt/],
])('a broken file fails the run and spares the others: %s %#', async (path, content, reason) => {
  const report = await read({ [path]: content, 'eval_set.json': json([{ query: TIDE, should_trigger: true }]) });
  expect(report).toMatchObject({ status: 1, passed: 1, diagnostics: [{ message: expect.stringMatching(reason) }] });
  expect(join(report.cwd, 'skills/tides', path)).toContain(report.diagnostics[0].path);
});
