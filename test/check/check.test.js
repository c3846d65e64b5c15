import { readFileSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { checkSkills, ruleCodes } from 'skillway/authoring';
import { describe, expect, test } from 'vitest';
import { folder, skillText } from '../support/folders.js';

const kite = (options, description = 'Flies.') => ({ 'kite/SKILL.md': skillText('kite', description, options) });
const token = `ghp_${'q7Rz'.repeat(9)}`;

async function check(files, options) {
  const root = folder(files);
  const { findings } = await checkSkills(root, options);
  return findings.map(({ path, line, column, severity, code }) =>
    [relative(root, path) + (line ? `:${line}:${column}` : ''), severity, code].join(' '),
  );
}

describe('the default rules', () => {
  test.each([
    ['extra fields', kite({ fields: 'version: 1\ntags: [a]\nmetadata:\n  a: { b: c }' })],
    ['a cut description', kite({}, 'Posts to #sky'), 'kite/SKILL.md:3:23 error comment-cuts-value'],
    ['a colon', kite({}, 'Use when: windy'), 'kite/SKILL.md:3:22 error unquoted-colon'],
    ['a long description', kite({}, 'a'.repeat(1025)), 'kite/SKILL.md:3:14 error description-too-long'],
    [
      'a wrapped line that is a field',
      kite({}, 'Flies.\nUse when: windy'),
      'kite/SKILL.md:4:1 warning misread-description',
    ],
    ['a path that is escapes', kite({}, '"Reads C:\\temp"'), 'kite/SKILL.md:3:14 warning misread-description'],
    ['a line break after a capital', kite({}, '|\n  Plan B:\n  land.')],
    ['another folder', { 'b/SKILL.md': skillText('a') }, 'b/SKILL.md:2:7 warning name-mismatch'],
    ['a lowercase main file', { 'a/skill.md': skillText('a') }, 'a/skill.md error main-file-case'],
    ['a huge main file', kite({ body: 'a'.repeat(2 ** 22) }), 'kite/SKILL.md error file-too-large'],
    ['no skills', { 'notes.txt': 'x' }, ' error no-skills'],
    ['500 lines', kite({ body: 'Step.\n'.repeat(499) })],
    ['more lines', kite({ body: 'Step.\n'.repeat(500) }), 'kite/SKILL.md:505:1 warning long-body'],
    [
      'manual only',
      kite({ fields: 'disable-model-invocation: true' }),
      'kite/SKILL.md:4:1 warning manual-only-offered',
    ],
    ['tag characters', kite({ body: 'Hi\u{e0041}\u{e0042}' }), 'kite/SKILL.md:6:3 warning hidden-unicode'],
    ['a reversal', { ...kite(), 'kite/a.md': 'a\u202eb' }, 'kite/a.md:1:2 warning hidden-unicode'],
    [
      'joiners at their job',
      kite({ body: '👩‍🔧 ❤️‍🔥 می\u200cخواهم 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}' }),
    ],
    ['a token', { ...kite(), 'kite/scripts/a.sh': `\nKEY=${token}` }, 'kite/scripts/a.sh:2:5 warning secret'],
    ['a placeholder token', kite({ body: `ghp_${'x'.repeat(36)}` })],
    ['a settings file', { ...kite(), 'kite/.env': 'A=1', 'kite/.env.example': 'A=' }, 'kite/.env warning secret'],
    ['an ignored settings file', { ...kite(), 'kite/.env': 'A=1', 'kite/.gitignore': '.env' }],
    ['a key file', { ...kite(), 'kite/id_rsa': 'x' }, 'kite/id_rsa warning key-file'],
    [
      'a shared name',
      { 'a/x/SKILL.md': skillText('x'), 'b/x/SKILL.md': skillText('x', 'Other.') },
      'b/x/SKILL.md:2:7 warning duplicate-name',
    ],
    [
      'a copy for another host',
      { '.agents/skills/x/SKILL.md': skillText('x'), '.claude/skills/x/SKILL.md': skillText('x') },
    ],
  ])('%s', async (_, files, ...expected) => expect(await check(files)).toEqual(expected));

  test.each([{}, { 'kite/.gitignore': 'out' }])('dead links, beside %j', async (more) => {
    const body =
      '[a](<docs/a b.md>) [b](docs/) [c](../shared.md) [d](url) `[e](e.md)`\r\n[f](Docs/F.md) [f](Docs/F.md)';
    const files = { ...kite({ body }), ...more, 'kite/docs/a b.md': 'a', 'kite/docs/f.md': 'f', 'shared.md': 's' };
    const { findings } = await checkSkills(folder(files));
    expect(findings).toMatchObject([{ code: 'missing-file', line: 7, column: 5, hint: 'Did you mean "docs/f.md"?' }]);
  });

  test.each([
    ['Read `references/gone.md` first.', 'references/gone.md'],
    ['```sh\npython3 scripts/gone.py --fast\n```', 'scripts/gone.py'],
    ['Run `bash ./scripts/gone.sh`.', 'scripts/gone.sh'],
    ['```\nnode "${CLAUDE_SKILL_DIR}/tools/gone.js"\n```', 'tools/gone.js'],
    ['Run `${CLAUDE_PLUGIN_ROOT}/bin/gone.sh`.', 'bin/gone.sh'],
    ['See `../moon/references/gone.md`.', '../moon/references/gone.md'],
    ['See [`references/gone.md`](references/gone.md).', 'references/gone.md'],
    ['Run `scripts/fly.py`, `scripts/shared.py` and `${CLAUDE_PLUGIN_ROOT}/scripts/shared.py`.'],
    ['See `../moon/references/phases.md`, or `references/phases.md` in `moon`.'],
    ['The table is in `kit:moon` ->\n`references/phases.md`. Errors are in `references/Sxxxx.md`.'],
    ['Edit `src/index.ts`, `lib/scripts/a.py`, `scripts/*.py` and `references/<topic>.md`.'],
    ['Save it as `references/notes.md`. Read `references/local.md` if it exists. Others, such as `scripts/a.py`.'],
    ['```js\nimport "./scripts/a.js";\n```\n\nA bare scripts/a.py is prose.'],
  ])('paths in code: %s', async (body, ...dead) => {
    const root = folder({
      'skills/kite/SKILL.md': skillText('kite', 'Flies.', { body }),
      'skills/kite/scripts/fly.py': '#',
      'skills/moon/references/phases.md': 'Full.',
      'scripts/shared.py': '#',
    });
    const { findings } = await checkSkills(root);
    expect(findings.map(({ code, message }) => [code, message.split('"')[1]])).toEqual(
      dead.map((path) => ['missing-file', path]),
    );
  });

  test.each([
    ['triggers:\n  - a windy day', [], ['kite/SKILL.md:4:1 warning ignored-triggers']],
    ['metadata:\n  trigger-phrases: a windy day', [], ['kite/SKILL.md:4:1 warning ignored-triggers']],
    ['triggers: [flies, /kite, "**/*.go"]', [], []],
    ['when_to_use: On a windy day.', [], []],
    ['when_to_use: On a windy day.\ntrigger: a gale', [], ['kite/SKILL.md:5:1 warning ignored-triggers']],
    ['when_to_use: On a windy day.', ['claude-code'], []],
    ['when_to_use: On a windy day.', ['codex'], ['kite/SKILL.md:4:1 warning ignored-triggers']],
  ])('trigger fields: %j for %j', async (fields, hosts, expected) => {
    expect(await check(kite({ fields }), { hosts })).toEqual(expected);
  });

  test("Codex's own manual-only switch counts for Codex alone", async () => {
    const policy = { 'kite/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' };
    const offering = async (fields, hosts) => {
      const { findings } = await checkSkills(folder({ ...kite({ fields }), ...policy }), { hosts });
      return findings.flatMap((finding) => finding.hosts.map(({ id }) => id));
    };
    expect(await offering('disable-model-invocation: true', ['codex', 'claude-code', 'opencode'])).toEqual([
      'opencode',
    ]);
    expect(await offering('', ['codex', 'claude-code'])).toEqual(['claude-code']);
    expect(await offering('', [])).toEqual([]);
  });

  test('a secret is never quoted, even when another finding is on its line', async () => {
    const { findings } = await checkSkills(
      folder(kite({ body: `${token} ${'-'.repeat(40)} [a](a.md) ${'-'.repeat(200)}` })),
    );
    expect(findings.map(({ code }) => code)).toEqual(['secret', 'missing-file']);
    expect(JSON.stringify(findings)).not.toContain('q7Rz');
  });

  test('a skill that several paths reach is checked once', async () => {
    const root = folder({ ...kite(), 'more/kite': { symlink: '../kite' } });
    const paths = ['kite/SKILL.md', 'kite', 'more'].map((path) => join(root, path));
    expect(await checkSkills(paths)).toEqual({ skills: 1, findings: [] });
  });

  test('a plain folder is held to the limits of a skill too', async () => {
    const root = folder({ ...kite(), 'kite/data.csv': '' });
    truncateSync(join(root, 'kite/data.csv'), 2 ** 28 + 1);
    expect((await checkSkills(root)).findings).toMatchObject([{ code: 'skill-too-large' }]);
  });
});

test.each([
  [kite({ body: '[a](a.md)' }, 'Posts to #sky')],
  [{ 'a/skill.md': skillText('a'), gone: { symlink: 'nowhere' } }],
  [{ 'a/Skill.md': skillText('a') }, 'a/Skill.md error main-file-case'],
  [
    { 'b/SKILL.md': `\ufeff${skillText('a')}` },
    'b/SKILL.md:1:1 error byte-order-mark',
    'b/SKILL.md:2:7 error name-mismatch',
  ],
  [
    kite({ fields: 'tags: a\nallowed-tools: [Read]' }),
    'kite/SKILL.md:4:1 error unknown-field',
    'kite/SKILL.md:5:16 error field-type',
  ],
  [{ 'a/SKILL.md': skillText('a').replace('---', '----') }, 'a/SKILL.md:1:1 error misplaced-fence'],
  [kite({ fields: 'metadata:\n\ta: b' }), 'kite/SKILL.md:5:1 error invalid-yaml'],
])('strict, case %#', async (files, ...expected) => expect(await check(files, { strict: true })).toEqual(expected));

test('named hosts decide what is an error, and each has its say', async () => {
  const root = folder(kite({ fields: 'disable-model-invocation: true' }, 'Use when: windy'));
  const findingsFor = async (...hosts) => (await checkSkills(root, { hosts })).findings;
  expect(await findingsFor('claude-code')).toMatchObject([{ severity: 'warning', hosts: [{ outcome: 'loads' }] }]);
  expect(await findingsFor('copilot', 'codex')).toMatchObject([
    {
      severity: 'error',
      hosts: [
        { id: 'copilot', outcome: 'refuses' },
        { id: 'codex', outcome: 'loads' },
      ],
    },
    { code: 'manual-only-offered', hosts: [{ id: 'codex' }] },
  ]);
});

test('a mistyped rule, host or path is refused', async () => {
  const root = folder(kite());
  await expect(checkSkills(root, { ignore: ['long-bdy'] })).rejects.toMatchObject({
    hint: 'Did you mean "long-body"?',
  });
  await expect(checkSkills(root, { ignore: ['x'] })).rejects.toMatchObject({
    hint: expect.stringContaining('codes are'),
  });
  await expect(checkSkills(root, { hosts: ['nobody'] })).rejects.toMatchObject({ code: 'unknown-host' });
  await expect(checkSkills(join(root, 'nowhere'))).rejects.toMatchObject({ code: 'source-not-found' });
});

test('each rule is documented once', () => {
  const page = readFileSync(new URL('../../docs/authoring.md', import.meta.url), 'utf8');
  const rules = page.slice(page.indexOf('### Rules'), page.indexOf('### Fixing'));
  expect(rules.match(/(?<=^\| `)[a-z\d-]+/gm).sort()).toEqual(ruleCodes.toSorted());
});
