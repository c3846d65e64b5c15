import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { commitAll, git } from '../support/git.js';

function project(files) {
  const cwd = folder(files);
  return {
    cwd,
    run: (line, options) => skillway(typeof line === 'string' ? line.split(' ') : line, { cwd, ...options }),
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
  };
}

const cut = { 'skills/kite/SKILL.md': skillText('kite', 'Posts to #sky') };

describe('check', () => {
  test('shows the line, the next step and the hosts, and --fix mends it', async () => {
    const { run } = project(cut);
    const { status, stdout } = await run('check --hosts codex');
    expect(status).toBe(1);
    expect(stdout.trimEnd().split('\n')).toEqual([
      'skills/kite/SKILL.md:3:23  error  comment-cuts-value  (fixable)',
      '  3 | description: Posts to #sky',
      '    |                       ^',
      '  YAML takes "#" for a comment, so agents see "description" as only "Posts to". Quote the value.',
      '  Codex loses everything after the #.',
    ]);
    expect((await run('check --fix --dry-run')).stdout).toContain('+description: "Posts to #sky"');
    expect(await run('check --fix')).toMatchObject({ status: 0, stderr: expect.stringContaining('Fixed 1 finding') });
  });

  test('only errors exit 1, and a failure to run exits 2', async () => {
    const { run } = project({ ...cut, 'other/SKILL.md': skillText('a') });
    const runs = [run('check other'), run('check other --strict'), run('check nowhere')];
    runs.push(run('check', { env: { SKILLWAY_IGNORE: 'secret, comment-cuts-value' } }));
    expect((await Promise.all(runs)).map(({ status }) => status)).toEqual([0, 1, 2, 0]);
  });

  test("prints for programs, and a skill's text stays text", async () => {
    const { run } = project({ 'a, b/SKILL.md': skillText('"x\\n::error::\\e[2J"') });
    const [json, sarif, github, text] = await Promise.all(
      ['json', 'sarif', 'github', 'text'].map(async (format) => (await run(`check --format ${format}`)).stdout),
    );
    expect(JSON.parse(json)).toMatchObject({ skills: 1, findings: [{ code: 'name-mismatch', line: 2, column: 7 }] });
    const physicalLocation = {
      artifactLocation: { uri: 'a%2C%20b/SKILL.md' },
      region: { startLine: 2, startColumn: 7 },
    };
    expect(JSON.parse(sarif).runs[0].results).toMatchObject([
      { ruleId: 'name-mismatch', level: 'warning', locations: [{ physicalLocation }] },
    ]);
    expect(github).toMatch(/^::warning file=a%2C b\/SKILL.md,line=2,col=7,title=name-mismatch::.*\n$/);
    expect(text).toContain('x<U+000A>::error::<U+001B>[2J');
  });
});

describe('check in a repository', () => {
  const files = {
    'skills/kite/SKILL.md': skillText('kite', 'Posts to #sky', {
      body: '[a](../../shared/a.md) [b](../../shared/b.md)',
    }),
    'shared/a.md': 'a',
  };
  const repository = () => {
    const made = project(files);
    git(made.cwd, 'init');
    commitAll(made.cwd);
    return made;
  };

  test('annotations and SARIF count from its root', async () => {
    const { cwd, run } = repository();
    const [github, sarif] = await Promise.all(
      ['github', 'sarif'].map(
        async (format) => (await run(`check . --format ${format}`, { cwd: join(cwd, 'skills') })).stdout,
      ),
    );
    expect(github).toMatch(/^::error file=skills\/kite\/SKILL.md,line=3,/);
    const [{ tool, results }] = JSON.parse(sarif).runs;
    expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('skills/kite/SKILL.md');
    expect(tool.driver.rules[0]).toMatchObject({
      shortDescription: { text: 'An unquoted # cuts a value short.' },
      fullDescription: { text: expect.stringContaining('hosts') },
    });
  });

  test('one folder is checked by its URL, with the rest of the commit around it', async () => {
    const source = `git+${pathToFileURL(repository().cwd).href}#:skills/kite`;
    const { run } = project();
    const { status, stdout } = await run(['check', source, '--json']);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { code: 'comment-cuts-value', path: 'skills/kite/SKILL.md', source: expect.stringContaining('file://') },
      { code: 'missing-file', message: expect.stringContaining('shared/b.md') },
    ]);
    expect(await run(['check', source, '--fix'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Clone'),
    });
  });
});

describe('new', () => {
  test.each([['kite'], ['2048'], ['天气'], ['true', '--description', 'Use when: "it" is #1']])(
    '%s follows the specification, and is known for a template',
    async (...args) => {
      const { run, read } = project();
      expect((await run(['new', ...args])).status).toBe(0);
      const [usual, strict] = await Promise.all([run('check --json'), run('check --json --strict')]);
      expect(JSON.parse(usual.stdout)).toMatchObject({ skills: 1, findings: [{ code: 'unfilled-template' }] });
      expect(JSON.parse(strict.stdout)).toMatchObject({ skills: 1, findings: [] });
      const cases = JSON.parse(read(`skills/${args[0]}/evals/trigger-eval.json`));
      expect(cases.map((each) => each.should_trigger)).toEqual([true, false]);
    },
  );

  test('never overwrites, and writes nothing for a bad name or a dry run', async () => {
    const { run, read, cwd } = project(cut);
    const results = await Promise.all([run('new kite'), run(['new', '../Big Kite']), run('new other --dry-run')]);
    expect(results.map(({ status }) => status)).toEqual([2, 2, 0]);
    expect(results[1].stderr).toContain('Try "big-kite"');
    expect([readdirSync(join(cwd, 'skills')), read('skills/kite/SKILL.md')]).toEqual([
      ['kite'],
      cut['skills/kite/SKILL.md'],
    ]);
  });
});

test('patch takes a path or an id, and a file or standard input', async () => {
  const grant = JSON.stringify({
    version: 1,
    operations: [{ type: 'add', anchor: 'name: kite\n', text: 'allowed-tools: Bash\n' }],
  });
  const { run, read } = project({ ...cut, 'grant.json': Buffer.from(`\ufeff${grant}`, 'utf16le') });
  const refused = await run('patch skills/kite grant.json');
  expect(refused).toMatchObject({ status: 1, stdout: expect.stringContaining('+allowed-tools: Bash') });
  expect(refused.stderr).toContain('--allow-widening');
  const broken = await run('patch skills/kite - --json', { input: '{' });
  expect([broken.status, JSON.parse(broken.stdout).issues[0].code]).toEqual([1, 'PATCH_NOT_JSON']);
  expect((await run('patch kite -', { input: `\`\`\`json\n${grant}\n\`\`\`` })).stderr).toContain('code fence');
  expect(await run('patch kite gone.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no patch file'),
  });
  expect((await run('patch kite - --allow-widening', { input: grant })).status).toBe(0);
  expect(read('skills/kite/SKILL.md')).toContain('allowed-tools: Bash');
});
