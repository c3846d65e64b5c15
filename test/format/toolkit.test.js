import fc from 'fast-check';
import * as format from 'skillway/format';
import { describe, expect, test } from 'vitest';
import { skillText } from '../support/folders.js';
import { headerLines } from './headers.js';

const { parseFrontmatter, parseSkillContent, ParseError, ValidationError, validateSkillContent } = format;
const file = (header) => `---\n${header}\n---\n\nBody.\n`;
const kite = (fields) => file(`name: kite\ndescription: Flies.\n${fields}`);
const containing = (...parts) => parts.map((part) => expect.stringContaining(part));

describe('parsing', () => {
  test('scalars keep their spelling, and other fields their YAML types', () => {
    const content = file(
      'name: 123\ndescription: " x "\nlicense: 1.0\nallowed-tools:\nmetadata:\n  a: null\n  b:\ntags: [a, 2]',
    );
    const fields = { name: '123', description: 'x', license: '1.0', metadata: { a: 'null', b: '' } };
    expect(parseSkillContent(content)).toEqual({ properties: { ...fields, allowedTools: '' }, body: 'Body.' });
    const { metadata } = parseFrontmatter(content);
    expect(metadata).toEqual({ ...fields, 'allowed-tools': '', tags: ['a', 2] });
    expect(format.skillPropertiesToDict(format.frontmatterToProperties(metadata))).toEqual({
      ...fields,
      'allowed-tools': '',
    });
  });

  test('dashes and a hash are text, and the body keeps its line breaks', () => {
    const { properties, body } = parseSkillContent(
      '\ufeff---\r\nname: a\r\ndescription: x --- y #z\r\n---\r\nOne\r\nTwo\r\n',
    );
    expect([properties.description, body]).toEqual(['x --- y #z', 'One\r\nTwo']);
  });

  test('embedded text may start with white space', () => {
    expect(parseSkillContent(`\ufeff\n  ${kite('')}`, { inputMode: 'embedded' }).properties.name).toBe('kite');
  });

  test.each([
    ['# Title', ParseError, 'must start with YAML frontmatter'],
    [`\n${kite('')}`, ParseError, 'must start with YAML frontmatter'],
    ['---\nname: a', ParseError, 'not properly closed'],
    ['---\nname: a\ndescription: b\n...\n', ParseError, 'not properly closed'],
    [file('name: a\ndescription: Use when: asked'), ParseError, 'Invalid YAML in frontmatter'],
    [kite('name: kite'), ParseError, 'Invalid YAML in frontmatter'],
    ['---\n---\n', ParseError, 'must be a YAML mapping'],
    [file('- a'), ParseError, 'must be a YAML mapping'],
    [file('words'), ParseError, 'must be a YAML mapping'],
    [kite('loop: &loop [*loop]'), ParseError, 'over the limit'],
    [file('license: MIT'), ValidationError, 'Missing required field in frontmatter: name'],
    [file('name: a'), ValidationError, 'Missing required field in frontmatter: description'],
    [file('name: " "\ndescription: b'), ValidationError, "Field 'name' must be a non-empty string"],
    [file('name: a\ndescription: [b]'), ValidationError, "Field 'description' must be a non-empty string"],
    [kite('allowed-tools: [Read]'), ValidationError, "Field 'allowed-tools' must be a string"],
    [kite('metadata:'), ValidationError, "Field 'metadata' must be a YAML mapping"],
    [kite('metadata:\n  a:\n    b: c'), ValidationError, 'scalar values'],
    [kite('metadata:\n  12: a'), ValidationError, 'string keys'],
    [kite('metadata:\n  ? [a, b]\n  : c'), ValidationError, 'scalar keys'],
  ])('refuses %j', (content, kind, words) => {
    expect(() => parseSkillContent(content)).toThrow(kind);
    expect(() => parseFrontmatter(content)).toThrow(words);
    expect(validateSkillContent(content)).toEqual(containing(words));
  });

  test('an error has a code and a position', () => {
    const place = { name: 'ParseError', code: 'unquoted-colon', line: 4, column: 11 };
    expect(() => parseSkillContent(kite('license: a: b'))).toThrow(expect.objectContaining(place));
  });

  test('extractBody never throws', () => {
    const prose = '# Title\n---\nText\n---\nMore';
    expect([file('a: ['), '---\nopen ', prose].map(format.extractBody)).toEqual(['Body.', '---\nopen', prose]);
  });

  test('the main file is found among files in memory', () => {
    const [upper, lower] = ['SKILL.md', 'skill.md'].map((name) => ({ name, content: skillText('kite') }));
    expect(format.findSkillMdFile(new Set([lower, upper]).values())).toBe(upper);
    expect(format.findSkillMdFile([{ name: 'Skill.md' }, { name: 'a/SKILL.md' }])).toBeNull();
    expect(format.readSkillProperties([lower]).name).toBe('kite');
    expect(() => format.readSkillProperties([], { location: 'here' })).toThrow('SKILL.md not found in here');
  });

  test('whatever the header, only its own errors are thrown', () => {
    const parsesOrRefuses = (header) => {
      try {
        parseFrontmatter(file(`name: kite\n${header}`));
      } catch (error) {
        expect(['ParseError', 'ValidationError']).toContain(error.name);
      }
    };
    fc.assert(fc.property(headerLines, parsesOrRefuses), { numRuns: 1000 });
  });
});

describe('validation', () => {
  const validate = (properties, options) =>
    format.validateSkillProperties({ name: 'a', description: 'b', ...properties }, options);

  test.each([
    [{ name: '天气-2', description: '🪁'.repeat(1024) }, []],
    [{ name: ' ' }, ["Field 'name' must be a non-empty string"]],
    [{ name: 'a'.repeat(65) }, ['exceeds 64 character limit (65 chars)']],
    [
      { name: '-A--b_' },
      ['must be lowercase', 'cannot start or end with a hyphen', 'consecutive hyphens', 'invalid characters'],
    ],
    [{ description: 'a'.repeat(1025) }, ['Description exceeds 1024 character limit']],
    [{ compatibility: '' }, ['non-empty string']],
    [{ compatibility: 'a'.repeat(501) }, ['Compatibility exceeds 500 character limit']],
    [
      { compatibility: 1, license: [], metadata: { a: 1 } },
      ['must be a string', 'must be a string', 'must be a string map'],
    ],
  ])('case %#', (properties, words) => expect(validate(properties)).toEqual(containing(...words)));

  test('the folder must have the name', () => {
    expect(validate({ name: 'café' }, { expectedName: 'cafe\u0301' })).toEqual([]);
    expect(validate({}, { expectedName: 'b' })).toEqual(["Directory name 'b' must match skill name 'a'"]);
  });

  test('other fields are refused unless they are allowed', () => {
    const content = kite('zone: 1\ntags: [a]');
    expect(validateSkillContent(content)).toEqual(containing('Unexpected fields in frontmatter: tags, zone'));
    expect(format.findSkillIssues(content, { allowedFields: ['zone'] })).toMatchObject([
      { code: 'unknown-field', line: 5 },
    ]);
    expect(validateSkillContent(content, { allowedFields: true })).toEqual([]);
  });

  test('a byte-order mark is reported', () => {
    expect(validateSkillContent(`\ufeff${kite('')}`)).toEqual(containing('byte-order mark'));
  });

  test('entries', () => {
    const files = [{ name: 'SKILL.md', content: kite('metadata:\n  "12": a') }];
    expect(format.validateSkillEntries(files, { expectedName: 'kite' })).toEqual([]);
    expect(format.validateSkillEntries(null)).toEqual(['Path does not exist: skill']);
    expect(format.validateSkillEntries(files, { isDirectory: false, location: 'x' })).toEqual(['Not a directory: x']);
    expect(format.validateSkillEntries([])).toEqual(['Missing required file: SKILL.md']);
  });
});

describe('prompts', () => {
  test('the block has a line for each tag and value', () => {
    const lines = (resources) =>
      `<available_skills> <skill> <name> kite </name> <description> Flies. </description> <location> a&amp;b </location> ${resources}</skill> </available_skills>`.replaceAll(
        ' ',
        '\n',
      );
    expect(format.toPrompt([{ content: kite(''), location: 'a&b' }])).toBe(lines(''));
    const entry = { name: 'kite', description: 'Flies.', location: 'a&b', resources: ['knots'] };
    expect(format.toPrompt([entry])).toBe(lines(''));
    expect(format.toDisclosurePrompt([entry])).toBe(lines('<resources> knots </resources> '));
    expect(format.toPrompt([])).toBe('<available_skills>\n</available_skills>');
  });

  test('any description stays text', () => {
    const characters = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'", '&amp;': '&' };
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('</description>', '<skill>', '&amp;', '"', "'", ']]>'),
    );
    const staysText = (description) => {
      const prompt = format.toPrompt([{ name: 'a', description }]);
      const [, escaped] = /<description>\n([^<>]*)\n<\/description>\n<\/skill>\n<\/available_skills>$/.exec(prompt);
      expect(escaped.replace(/&[^;]*;/g, (entity) => characters[entity])).toBe(description);
    };
    fc.assert(
      fc.property(
        fc.array(piece).map((parts) => parts.join('')),
        staysText,
      ),
    );
  });

  test('a budget leaves out whole skills and names them', () => {
    const skills = ['short', 'long '.repeat(100), 'brief'].map((description, index) => ({
      name: `s${index}`,
      description,
    }));
    const { text, omitted } = format.skillsPrompt(skills, { budget: 60 });
    expect([text, omitted]).toEqual([format.toPrompt([skills[0], skills[2]]), [skills[1]]]);
    expect(format.estimateTokens(text)).toBeLessThanOrEqual(60);
    expect(() => format.skillsPrompt(skills, { budget: 1 })).toThrow('at least');
  });

  test('the read tool', () => {
    const skills = [
      { name: 'kite', description: '', body: 'Body', resources: [{ name: 'Knots', path: 'k.md', content: 'Tie' }] },
    ];
    const nameSchema = (some) => format.toReadToolSchema(some).parametersJsonSchema.properties.name;
    expect([nameSchema([...skills, ...skills]).enum, nameSchema([]).enum]).toEqual([['kite'], undefined]);
    expect(format.toDisclosureInstructions({ toolName: 'look' }).split('\n')[1]).toContain('Call look');

    const read = (args) => format.handleSkillRead(skills, args);
    expect(format.handleSkillRead({ skills, name: 'kite' })).toEqual({ ok: true, content: 'Body' });
    expect(['Knots', 'k.md'].map((resource) => read({ name: 'kite', resource }).content)).toEqual(['Tie', 'Tie']);
    expect(read({ name: 'x' }).error).toContain('Skill "x" not found');
    expect(read({ name: 'kite', resource: '' }).code).toBe('RESOURCE_NOT_FOUND');
    for (const args of [null, {}, { name: 'kite', more: 1 }, { name: 'kite', resource: 1 }]) {
      expect(read(args).code).toBe('INVALID_ARGUMENT');
    }
  });
});

test.each([
  [
    'Run scripts/go.sh. See [Guide](./docs/a.md#top "Title").',
    { Guide: 'docs/a.md', 'scripts/go.sh': 'scripts/go.sh' },
  ],
  [
    '[A](<references/a b.md>) [B](references/c%20d.md) [C](assets/e(1).png)',
    { A: 'references/a b.md', B: 'references/c d.md', C: 'assets/e(1).png' },
  ],
  [
    '![Logo](logo.png?raw) [`Forms`](FORMS.md) [`Forms`](FORMS.md) NOTES.md docs/b.md',
    { Logo: 'logo.png', Forms: 'FORMS.md' },
  ],
  ['[Two\nlines](a.md), [used][1]\n\n[1]: b.md\n[2]: c.md', { 'Two lines': 'a.md', used: 'b.md' }],
  ['`[a](a.md)` \\[b](b.md)\n\n    [c](c.md)\n\n~~~\n[d](d.md) lib/e.js\n~~~', { 'lib/e.js': 'lib/e.js' }],
  ['- One\n\n    [a](a.md)\n\n<notes>\n[b](b.md)\n</notes>', { a: 'a.md', b: 'b.md' }],
  [
    '[a](https://a.example/scripts/x) [b](/b) [c](#c) [d](../lib/d) [e](e\\f) [f](f//g) [g](g/) [](h.md) [i](%2e%2e/i)',
    {},
  ],
])('resource links of %j', (body, links) => {
  expect(format.extractResourceLinks(body)).toEqual(Object.entries(links).map(([name, path]) => ({ name, path })));
});
