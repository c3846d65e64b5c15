import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ConfigText } from '../../src/install/connect/config-text.ts';

const json = { format: 'json', key: 'servers' };
const toml = { format: 'toml', key: 'servers' };
const entry = { command: 'node', args: ['a', 'b'] };
const open = (text, config, name = 'ours') => new ConfigText(text, config, name);

function expectReversible(text, config, value = entry) {
  const added = open(text, config).add(value);
  expect(open(added.text, config).entry).toEqual(value);
  const replaced = open(added.text, config).replace({ url: 'http://localhost/' });
  for (const edited of [added.text, replaced]) expect(open(edited, config).remove(added.origin)).toBe(text);
}

const savedForms = (text) => [
  text,
  `${text}\n`,
  `${text}\n\n`,
  `\uFEFF${text}\n`,
  `${text}\n`.replaceAll('\n', '\r\n'),
];

describe('JSON', () => {
  test.each([
    '',
    '// nothing yet',
    '{}',
    '{\n}',
    '{ /* none */ }',
    '{"servers":{}}',
    '{\n  "servers": {\n  }\n}',
    '{\n  "servers": {\n    // "old": {}\n  }\n}',
    '{"servers":{"a":{"x":1.10}},"z":[]}',
    '{\n\t"servers": { // mine\n\t\t"a": {}, // first\n\t\t"b": {}, /* last */\n\t},\n}',
    '{\n  "servers": {"a": {}},\n  "servers": {"b": {}}\n}',
    '/* top */\n{\n    "url": "http://x/*y*/", "big": 12345678901234567890 // end\n}\n// after',
  ])('taking an entry out again restores %j', (text) => {
    for (const form of savedForms(text)) expectReversible(form, json);
  });

  test('wherever comments and commas stand', () => {
    const gap = fc.array(fc.constantFrom(' ', '\n', '\t', '/* , } */', '// { "\n'), { maxLength: 3 });
    const objectOf = (members, hasComma) => {
      const joined = members.flatMap((member, index) => (index > 0 ? [',', ...member] : member));
      return ['{', ...joined, ...(hasComma && members.length > 0 ? [','] : []), '}'];
    };
    const others = fc.subarray([
      ['"a"', ':', '1'],
      ['"b"', ':', '[', ']'],
    ]);
    const servers = fc.option(fc.tuple(others, fc.boolean()).map((args) => ['"servers"', ':', ...objectOf(...args)]));
    const gaps = fc.array(gap, { minLength: 30, maxLength: 30 });
    fc.assert(
      fc.property(others, servers, fc.boolean(), gaps, (members, key, hasComma, spaces) => {
        const tokens = objectOf(key ? [key, ...members] : members, hasComma);
        expectReversible(tokens.map((token, index) => token + spaces[index].join('')).join(''), json);
      }),
      { numRuns: 500 },
    );
  });

  test('an entry is laid out like its neighbours, and a comment stays with its line', () => {
    const text = '{\r\n\t"servers": {\r\n\t\t"a": [1,2] // mine\r\n\t}\r\n}';
    expect(open(text, json).add({ url: 'u' }).text).toBe(
      '{\r\n\t"servers": {\r\n\t\t"a": [1,2], // mine\r\n\t\t"ours": {\r\n\t\t\t"url": "u"\r\n\t\t}\r\n\t}\r\n}',
    );
  });

  test('what a person has added since stays', () => {
    const text = '{"servers": { // note\n "ours": {} /* why */, "b": 1 }}';
    expect(open(text, json).remove({ had: 'nothing' })).toBe('{"servers": { // note\n  /* why */ "b": 1 }}');
  });
});

describe('TOML', () => {
  test.each([
    '',
    '# nothing yet',
    'model = "x" # mine',
    '[servers]',
    '[servers.a]\ncommand = "x"\n\n# [servers.ours]\n[other]\nwhen = 2020-01-01',
    'text = """\n[servers.ours]\n"""',
    'servers.a.command = "x"',
    'servers = {}',
    'servers = { a = { command = "x" } } # inline',
  ])('taking an entry out again restores %j', (text) => {
    for (const form of savedForms(text)) expectReversible(form, toml);
  });

  test('an entry is removed however a host has rewritten it', () => {
    const text = '[servers]\nours.url = "u"\n\n# theirs\n[servers.b]\n\n[servers."ours".env]\nA = "1"\n\n# end\n';
    expect(open(text, toml).remove({ had: 'file' })).toBe('[servers]\n\n# theirs\n[servers.b]\n\n# end\n');
  });
});

test.each([json, toml])('any text stays text in $format', (config) => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(fc.property(text, (value) => expectReversible('', config, { args: [value] })));
});
