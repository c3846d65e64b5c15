import fc from 'fast-check';

const same = (text, code) => [`description: ${text}`, text, code];

/** A description as typed, the text that its author meant, and the warning that it earns. */
export const awkwardHeaders = [
  ...[
    'Drills C# scales.',
    'Splits at --- lines.',
    'Sets <b> & "more".',
    '“Smart” quotes',
    '2048',
    'true',
    'See http://a.example/b#c',
  ].map((text) => same(text)),
  ...['Use when: asked.', 'Covers these:', `Cues: "it's off", D:\\new`, 'Note: use # for headings'].map((text) =>
    same(text, 'unquoted-colon'),
  ),
  ...[
    '`tool` wrapper',
    '[Draft] Flies.',
    '[TODO: describe it]',
    '{{name}} filler',
    '{x}',
    '*Fast* flights',
    '**Use** when: asked',
    '@team helper',
    '%done report',
    '!important things',
    '&more things',
    '> quoted words',
    '| piped words',
    '- dashed words',
    '? asked words',
    ', odd',
    '"Lift" is the word',
    '"Lift" or "drag"',
    "'Tis the season",
    '"Never closed',
    'Null \0 inside',
  ].map((text) => same(text, 'invalid-yaml')),
  ...['Posts to #general daily.', '#1 kite guide', 'Closes issue #12: fast'].map((text) =>
    same(text, 'comment-cuts-value'),
  ),
  ['description: Posts to\n  #general', 'Posts to #general', 'comment-cuts-value'],
  ['description: Posts to #general. # checked', 'Posts to #general.', 'comment-cuts-value'],
  ['description: Posts to #general\n  daily.', 'Posts to #general daily.', 'comment-cuts-value'],
  ['description: Use # for headings', 'Use', 'ambiguous-comment'],
  ['description: Flies. # checked in May', 'Flies.'],
  ['description: Flies  # checked in May', 'Flies'],
  ['description: "Flies #1" #checked', 'Flies #1'],
  ['description: Use when: asked.  # checked', 'Use when: asked.', 'unquoted-colon'],
  ['# a note\ndescription: Flies.\n  # another', 'Flies.'],
  ['description: "Says "hello" twice."', 'Says "hello" twice.', 'invalid-yaml'],
  ['description: "Says \\"a\\" and "b""', 'Says "a" and "b"', 'invalid-yaml'],
  ["description: 'It's the crews' kite.'", "It's the crews' kite.", 'invalid-yaml'],
  ["description: 'Don\\'t stop.'", "Don't stop.", 'invalid-yaml'],
  ['description: "Reads C:\\Users\\new"', 'Reads C:\\Users\\new', 'invalid-yaml'],
  ["description: 'It''s fine.'", "It's fine."],
  ['description: "Caf\\u00e9 \\"menu\\""', 'Café "menu"'],
  ['description: "Wraps\n  in quotes"', 'Wraps in quotes'],
  ['description: Flies\n  high.', 'Flies high.'],
  ['description:\n  Flies\n  high.', 'Flies high.'],
  ['description:\n  Use when: asked.', 'Use when: asked.', 'invalid-yaml'],
  ['description:\n  Flies high.\n  Not for: rain.', 'Flies high. Not for: rain.', 'unquoted-colon'],
  ['description: Flies.\n  Not for: rain.', 'Flies. Not for: rain.', 'unquoted-colon'],
  ['description: Flies\nvery high.', 'Flies very high.', 'invalid-yaml'],
  ['description:\nFlies high.', 'Flies high.', 'invalid-yaml'],
  ['description: >\n  Flies #1.\n  Use: now.', 'Flies #1. Use: now.'],
  ['description: |-\n  One\n  ---\n  name: two', 'One\n---\nname: two'],
  ['description: |\n    One\n  Two', 'One\nTwo', 'invalid-yaml'],
  ['description: >\nOne\ntwo', 'One two', 'invalid-yaml'],
  ['description: >\n\tOne\n\ttwo', 'One two', 'invalid-yaml'],
  ['description:Flies.', 'Flies.', 'invalid-yaml'],
  ['description:\u00a0Flies.', 'Flies.', 'invalid-yaml'],
  ['description：放风筝', '放风筝', 'invalid-yaml'],
  ['description:\tFlies.', 'Flies.'],
  ['description : Flies.', 'Flies.'],
  ['"description": Flies.', 'Flies.'],
  ['description: Flies.\ndescription: Flies.', 'Flies.', 'invalid-yaml'],
];

const marks = '"\'[]{}#&*!|>-,:\\@`%?\t\u00a0\0  a1'.split('');
const pieces = [...marks, ': ', ' #', '\n', '\n  ', '\r\n', '\n- ', 'word'];
const value = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));
const key = fc.constantFrom(
  'name',
  'argument-hint',
  'tags',
  'metadata',
  '  inner',
  '\tinner',
  'when_to_use',
  '__proto__',
);

/** Headers thick with YAML's own syntax. */
export const headerLines = fc
  .tuple(value, fc.array(fc.tuple(key, value), { maxLength: 3 }))
  .map(([description, fields]) => [['description', description], ...fields].map((pair) => pair.join(': ')).join('\n'));
