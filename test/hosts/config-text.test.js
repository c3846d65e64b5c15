import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ConfigText } from '../../src/install/connect/config-text.ts';

const [json, toml] = ['json', 'toml'];
const entry = { command: 'node', args: ['a', 'b'] };
const ours = ['servers', 'ours'];
const open = (text, format) => new ConfigText(text, format);
const noOrigin = (made = []) => ({ isNew: false, made, paddings: {} });

function expectReversible(text, format, value = entry) {
  const origin = noOrigin();
  const added = open(text, format).add(ours, value, origin);
  expect(open(added, format).get(ours)).toEqual(value);
  const replaced = open(added, format).replace(ours, { url: 'http://localhost/' });
  for (const edited of [added, replaced]) expect(open(edited, format).remove(ours, origin)).toBe(text);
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

  test.each([
    '',
    '{ }',
    '{"hooks":{}}',
    '{"hooks": {"list": [ ]}, "other": {}}',
    '{\n  "hooks": {\n    "list": [\n      "mine", // why\n    ]\n  }\n}',
    '{"hooks":{"list":["a",{"b":[]}]}}',
    '{"hooks":{"list":[/* none */]}}',
  ])('items of lists, and an entry, come out of %j in any order', (text) => {
    const lists = { a: ['hooks', 'list'], b: ['hooks', 'list'], c: ['hooks', 'more'], d: ['servers', 'allow'] };
    const anyOrder = fc.shuffledSubarray(Object.keys(lists), { minLength: 4 });
    fc.assert(
      fc.property(fc.constantFrom(...savedForms(text)), anyOrder, anyOrder, (form, adding, removing) => {
        const origin = noOrigin();
        let config = form;
        const items = (key) => open(config, json).list(lists[key]);
        for (const key of adding)
          config = open(config, json).add([...lists[key], items(key).length], `+${key}`, origin);
        for (const key of removing)
          config = open(config, json).remove([...lists[key], items(key).indexOf(`+${key}`)], origin);
        expect(config).toBe(form);
      }),
      { numRuns: 40 },
    );
  });

  test('an entry is laid out like its neighbours, and a comment stays with its line', () => {
    const text = '{\r\n\t"servers": {\r\n\t\t"a": [1,2] // mine\r\n\t}\r\n}';
    expect(open(text, json).add(ours, { url: 'u' }, noOrigin())).toBe(
      '{\r\n\t"servers": {\r\n\t\t"a": [1,2], // mine\r\n\t\t"ours": {\r\n\t\t\t"url": "u"\r\n\t\t}\r\n\t}\r\n}',
    );
  });

  test('what a person has added since stays', () => {
    const text = '{"servers": { // note\n "ours": {} /* why */, "b": 1 }}';
    expect(open(text, json).remove(ours, noOrigin(['', 'servers']))).toBe(
      '{"servers": { // note\n  /* why */ "b": 1 }}',
    );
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

  test.each(['', '#:schema x\n[a]', '[other]\na = 1'])('a plain value goes above the tables of %j', (text) => {
    for (const form of savedForms(text)) {
      const origin = noOrigin();
      const both = open(open(form, toml).add(ours, entry, origin), toml).add(['wait'], 5, origin);
      expect(open(both, toml).get(['wait'])).toBe(5);
      expect(open(open(both, toml).remove(ours, origin), toml).remove(['wait'], origin)).toBe(form);
      expect(open(open(both, toml).remove(['wait'], origin), toml).remove(ours, origin)).toBe(form);
    }
  });

  test('an entry is removed however a host has rewritten it', () => {
    const text = '[servers]\nours.url = "u"\n\n# theirs\n[servers.b]\n\n[servers."ours".env]\nA = "1"\n\n# end\n';
    expect(open(text, toml).remove(ours, noOrigin())).toBe('[servers]\n\n# theirs\n[servers.b]\n\n# end\n');
  });
});

test.each([json, toml])('any text stays text in %s', (config) => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(fc.property(text, (value) => expectReversible('', config, { args: [value] })));
});
