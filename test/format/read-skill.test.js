import fc from 'fast-check';
import { readSkill } from 'skillway/format';
import { describe, expect, test } from 'vitest';
import { awkwardHeaders, headerLines } from './headers.js';

const file = (header) => `---\n${header}\n---\nBody.\n`;
const read = (lines) => readSkill(file(`name: kite\n${lines}`), { folder: 'kite' });
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const plain = file('name: kite\ndescription: Flies a kite.');

describe('descriptions as people type them', () => {
  test.each(awkwardHeaders)('%j', (typed, description, code) => {
    for (const lineBreak of ['\n', '\r\n', '\r']) {
      const reading = readSkill(file(`name: kite\n${typed}\nlicense: MIT`).replaceAll('\n', lineBreak));
      expect(reading.header?.frontmatter).toEqual({ name: 'kite', description, license: 'MIT' });
      expect([...new Set(codes(reading))]).toEqual(code ? [code] : []);
      expect(reading.body).toBe(`Body.${lineBreak}`);
    }
  });
});

describe('other fields', () => {
  test.each([
    ['tags: [a, b]\nversion: 1.5\nuser-invocable: false', { tags: ['a', 'b'], version: 1.5, 'user-invocable': false }],
    ['made: 2026-03-04\nsize: .inf\nempty:', { made: '2026-03-04', size: 'Infinity', empty: null }],
    ['a: &shared [x]\nb: *shared\nc: !!int 7', { a: ['x'], b: ['x'], c: 7 }],
    ['a: &shared [x]\nb: *shared\nc: one: two', { a: ['x'], b: ['x'], c: 'one: two' }, 'unquoted-colon'],
    ['argument-hint: [file]', { 'argument-hint': '[file]' }, 'argument-hint-list'],
    ['argument-hint:\n  - file', { 'argument-hint': ['file'] }, 'argument-hint-list'],
    ['argument-hint: [from] [to]', { 'argument-hint': '[from] [to]' }, 'invalid-yaml'],
    ['tags: [@Input, on push]', { tags: ['@Input', 'on push'] }, 'invalid-yaml'],
    ['paths: **/*.ts', { paths: '**/*.ts' }, 'invalid-yaml'],
    ['paths:\n- *.ts\n- src', { paths: ['*.ts', 'src'] }, 'invalid-yaml'],
    ['metadata:\n  note: see: this\n  n: 2', { metadata: { note: 'see: this', n: 2 } }, 'unquoted-colon'],
    ['metadata:\n\towner: ops\n\tmore:\n\t\ta: b', { metadata: { owner: 'ops', more: { a: 'b' } } }, 'invalid-yaml'],
    ['metadata:\n\u00a0\u00a0owner: ops', { metadata: { owner: 'ops' } }, 'invalid-yaml'],
    ['metadata:\n  v: a\n  v: b', { metadata: { v: 'b' } }, 'invalid-yaml'],
    ['updated: May\nupdated: June\nname: "kite"', { updated: 'June' }, 'invalid-yaml'],
    ['license: MIT\nsome stray words', { license: 'MIT' }, 'invalid-yaml'],
    ['allowed-tools: Read #Bash', { 'allowed-tools': 'Read' }],
  ])('%j', (lines, fields, code) => {
    const reading = read(`description: Flies.\n${lines}`);
    expect(reading.header.frontmatter).toEqual({ name: 'kite', description: 'Flies.', ...fields });
    expect([...new Set(codes(reading))]).toEqual(code ? [code] : []);
  });

  test('metadata keeps its spelling and its nesting', () => {
    const { header } = read('description: x\nmetadata:\n  v: 1.10\n  on: true\n  none:\n  deep: { list: [007] }');
    expect(header.metadata).toEqual({ v: '1.10', on: 'true', none: '', deep: { list: ['007'] } });
  });

  test.each([
    ['Read, Grep,Glob', ['Read', 'Grep', 'Glob']],
    ['Bash(git log *) Bash(a(b, c) d) Read', ['Bash(git log *)', 'Bash(a(b, c) d)', 'Read']],
    ['[Read, "Bash(ls -l)"]', ['Read', 'Bash(ls -l)']],
    ['\n  - Read\n  - Bash(ls -l)', ['Read', 'Bash(ls -l)']],
    ['Bash(git add: *), Read', ['Bash(git add: *)', 'Read']],
    ['[Read, Bash(git add: *)]', ['Read', 'Bash(git add: *)']],
    ['\n  - Read\n  - Bash(git add: *)', ['Read', 'Bash(git add: *)']],
    ['[Bash(a, b), Bash(npm: test)]', ['Bash(a, b)', 'Bash(npm: test)']],
    ['"Read", "Grep"', ['Read', 'Grep']],
    [`"['Read', 'Bash(ls [a])']"`, ['Read', 'Bash(ls [a])']],
    ['Read Bash (git *)', ['Read', 'Bash (git *)']],
    ['', []],
  ])('allowed-tools: %j', (typed, tools) => {
    expect(read(`description: x\nallowed-tools: ${typed}`).header.allowedTools).toEqual(tools);
  });

  test.each([
    ['true', true],
    ['"true"', true],
    ['Yes', true],
    ['true #for now', true],
    ['false', false],
  ])('disable-model-invocation: %s', (typed, manualOnly) =>
    expect(read(`description: x\ndisable-model-invocation: ${typed}`).header.manualOnly).toBe(manualOnly),
  );

  test('a __proto__ key is an ordinary key', () => {
    const { header } = read('description: x\n__proto__: { admin: 1 }\nmetadata:\n  __proto__: { admin: 1 }');
    expect([header.frontmatter.admin, header.metadata.admin, {}.admin]).toEqual([undefined, undefined, undefined]);
    expect(Object.keys(header.metadata)).toEqual(['__proto__']);
  });
});

describe('names', () => {
  test.each([
    ['name: 0800', '0800', '0800', []],
    ['name: cafe\u0301', 'café', 'cafe\u0301', []],
    ['name: kite', 'kite-main', 'kite', ['name-mismatch']],
    ['name: My_Kite', 'My_Kite', 'My_Kite', ['invalid-name']],
    ['name:', 'kite', 'kite', ['missing-name']],
    ['name:kite', 'kite', 'kite', ['invalid-yaml']],
    ['license: MIT', undefined, undefined, ['missing-name']],
  ])('%j in the folder %s', (line, folder, name, expected) => {
    const reading = readSkill(file(`${line}\ndescription: x`), { folder });
    expect([reading.header?.name, codes(reading)]).toEqual([name, expected]);
  });
});

describe('the file around the header', () => {
  const utf16 = Buffer.from(`\ufeff${plain}`, 'utf16le');
  test.each([
    ['a byte-order mark', Buffer.from(`\ufeff${plain}`), 'byte-order-mark'],
    ['a byte-order mark in a string', `\ufeff${plain}`, 'byte-order-mark'],
    ['UTF-16 LE', utf16, 'utf16'],
    ['UTF-16 BE', Buffer.from(utf16).swap16(), 'utf16'],
    ['blank lines first', `\n \n${plain}`, 'misplaced-fence'],
    ['a banner first', `<!-- built\nfrom a template -->\n${plain}`, 'misplaced-fence'],
    ['a title first', `# Kite\n\n${plain}`, 'misplaced-fence'],
    ['dots for the closing fence', plain.replace('---\nBody', '...\nBody'), 'misplaced-fence'],
    ['dots and then the fence', plain.replace('---\nBody', '...\n---\nBody')],
    ['four dashes for the closing fence', plain.replace('---\nBody', '----\nBody'), 'misplaced-fence'],
    ['a long dash for the opening fence', plain.replace('---', '—'), 'misplaced-fence'],
    ['a language after the opening fence', plain.replace('---', '---yaml'), 'misplaced-fence'],
    ['a zero-width space first', `\u200b${plain}`, 'misplaced-fence'],
    ['a space before the first field', plain.replace('name', ' name'), 'invalid-yaml'],
    ['spaces after the fences', plain.replaceAll('---', '--- \t')],
    ['an indented header', file('  name: kite\n  description: Flies a kite.')],
    ['a header in JSON', file('{"name": "kite", "description": "Flies a kite."}')],
  ])('%s', (_, input, code) => {
    const reading = readSkill(input);
    expect([reading.header?.description, reading.body]).toEqual(['Flies a kite.', 'Body.\n']);
    expect(codes(reading)).toEqual(code ? [code] : []);
  });

  test('the body is all that follows the closing fence', () => {
    expect(readSkill(`${plain}\n---\nname: other\n---\n \ufffd`).body).toBe('Body.\n\n---\nname: other\n---\n \ufffd');
    expect(readSkill('---\nname: a\ndescription: b\n---')).toMatchObject({ body: '', diagnostics: [] });
  });

  test('a mistyped closing fence keeps the body out of the description, though a rule follows', () => {
    const { header, body } = readSkill('---\nname: a\ndescription: b\n----\nSteps.\n\n---\n');
    expect([header.description, body]).toEqual(['b', 'Steps.\n\n---\n']);
  });

  test('a diagnostic points at the fault', () => {
    const { diagnostics } = readSkill('\r\n---\r\nname: a\r\ndescription: Use\r\n  when: asked\r\n---\r\n');
    expect(diagnostics[1]).toMatchObject({ code: 'unquoted-colon', severity: 'warning', line: 5, column: 7 });
  });

  test('the length of a description counts code points', () => {
    expect(codes(read(`description: ${'🪁'.repeat(1024)}`))).toEqual([]);
    expect(codes(read(`description: ${'🪁'.repeat(1025)}`))).toEqual(['description-too-long']);
  });
});

describe('what cannot be loaded says why', () => {
  const bomb = Array.from({ length: 30 }, (_, i) => `k${i + 1}: &k${i + 1} [*k${i}, *k${i}, *k${i}]`).join('\n');
  test.each([
    ['an empty file', '', 'missing-frontmatter'],
    ['only prose', '# Kite\n\n---\n\nNotes.\n\n---\n', 'missing-frontmatter'],
    ['prose between long rules', '-----\nNotes: some.\n-----\n', 'missing-frontmatter'],
    ['no closing fence', '---\nname: a\ndescription: b\n\n# Steps\n', 'unclosed-frontmatter'],
    [
      'a rule in the body for a fence',
      '---\nname: a\ndescription: b\n\n# Steps\n\nDo it.\n\n---\n',
      'unclosed-frontmatter',
    ],
    ['a sample in the prose', `# Kite\n\n\`\`\`\n${plain}\`\`\`\n`, 'missing-frontmatter'],
    ['an empty header', '---\n---\n', 'missing-description'],
    ['a blank description', file('name: a\ndescription: " "'), 'missing-description'],
    ['a comment for a description', file('name: a\ndescription: # later'), 'missing-description'],
    ['a map for a description', file('name: a\ndescription:\n  en: b\n  de: c'), 'missing-description'],
    ['a list for a header', file('- a\n- b'), 'unreadable-header'],
    ['two descriptions', file('name: a\ndescription: b\ndescription: c'), 'ambiguous-field'],
    ['a merge conflict', file('name: a\n<<<<<<< HEAD\ndescription: b\n=======\n>>>>>>> x'), 'merge-conflict'],
    ['Latin-1', Buffer.from(`${plain}£`, 'latin1'), 'not-utf8'],
    ['unmarked UTF-16', Buffer.from(plain, 'utf16le'), 'not-utf8'],
    ['a huge file', plain + 'é'.repeat(2 ** 21), 'file-too-large'],
    ['a huge header', file(`description: ${'a'.repeat(2 ** 16)}`), 'frontmatter-too-large'],
    ['an alias bomb', file(`name: a\ndescription: b\nk0: &k0 x\n${bomb}`), 'frontmatter-too-large'],
    ['a cycle', file('name: a\ndescription: b\nloop: &loop [*loop]'), 'frontmatter-too-large'],
    ['65 levels', file(`name: a\ndescription: b\nx: ${'['.repeat(65)}${']'.repeat(65)}`), 'frontmatter-too-large'],
    [
      'deep nesting',
      file(`name: a\ndescription: b\nx: ${'['.repeat(9000)}${']'.repeat(9000)}`),
      'frontmatter-too-large',
    ],
  ])('%s', (_, input, code) => {
    const { header, diagnostics } = readSkill(input, { folder: 'a' });
    expect(header).toBeUndefined();
    expect(diagnostics.filter(({ severity }) => severity === 'error').map((error) => error.code)).toEqual([code]);
  });

  test('a misspelt key is named', () => {
    expect(read('Description: Flies.').diagnostics[0].message).toContain('"Description" is not spelled');
  });
});

test('any input gives a header that JSON can hold, or an error', () => {
  const input = fc.oneof(fc.string({ unit: 'binary' }), fc.uint8Array(), {
    arbitrary: headerLines.map(file),
    weight: 8,
  });
  const isSound = (text) => {
    const { header, diagnostics } = readSkill(text, { folder: 'kite' });
    expect(diagnostics.some(({ severity }) => severity === 'error')).toBe(!header);
    if (header) expect(JSON.parse(JSON.stringify(header.frontmatter))).toEqual(header.frontmatter);
  };
  fc.assert(fc.property(input, isSound), { numRuns: 3000 });
});

test('a header is not looked for below more text than a header may hold', () => {
  const below = (lines) => readSkill(`${'#\n'.repeat(lines)}---\nname: tea\ndescription: Brews.\n---\n`);
  expect(below(30_000).header.name).toBe('tea');
  expect(below(40_000).diagnostics[0].code).toBe('missing-frontmatter');
});
