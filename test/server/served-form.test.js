import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import fc from 'fast-check';
import { memorySource, openSkills } from 'skillway';
import { expect, test } from 'vitest';
import { skillText } from '../support/folders.js';
import { faces, serve } from './faces.js';

/** A skill as the catalog reads it, as the strict client verifies it, and as the catalog reads what was served. */
async function roundTrip(content) {
  const readBack = async (bytes) => {
    const skills = await openSkills(memorySource({ 'x/SKILL.md': bytes }));
    return { skills, loaded: skills.list()[0] && (await skills.load(skills.list()[0].id)) };
  };
  const { skills, loaded: original } = await readBack(content);
  if (!original) return {};
  const server = serve({ skills });
  const client = new SkillsClient(await faces[0].open(server));
  const [entry] = (await client.list()).skills;
  const served = await client.read(entry, entry.uri);
  await server.close();
  return { original, served, again: (await readBack(served.bytes)).loaded };
}

test.each([
  ['a plain one', skillText('plain')],
  ['a byte-order mark and CRLF', `\ufeff${skillText('plain').replaceAll('\n', '\r\n')}`],
  ['comments and a folded value', '---\n# mine\nname: plain\ndescription: >\n  Two\n  lines\n---\nBody'],
])('%s goes out byte for byte', async (_, text) => {
  expect(Buffer.from((await roundTrip(text)).served.bytes)).toEqual(Buffer.from(text));
});

const long = '🧵'.repeat(1100);
test.each([
  ['a name with spaces', skillText('My Skill'), { name: 'my-skill', metadata: { 'original-name': 'My Skill' } }],
  ['a repaired header', skillText('x', 'Use when: tired'), { description: 'Use when: tired' }],
  [
    'a long description',
    skillText('x', long),
    { description: `${'🧵'.repeat(1023)}…`, metadata: { 'original-description': long } },
  ],
  [
    'typed and nested metadata',
    skillText('x', 'd', { fields: 'metadata:\n  version: 1.10\n  by: {a: [b]}' }),
    { metadata: { version: '1.10', by: '{"a":["b"]}' } },
  ],
  [
    'metadata that is a list',
    skillText('x', 'd', { fields: 'metadata: [a]' }),
    { metadata: { 'original-metadata': '["a"]' } },
  ],
  ['a list for compatibility', skillText('x', 'd', { fields: 'compatibility: [node]' }), { compatibility: '["node"]' }],
  ['anchors', skillText('x', 'd', { fields: 'a: &n 5\nb: *n' }), { a: 5, b: 5 }],
  [
    'a key that is taken',
    skillText('X', 'd', { fields: 'metadata:\n  original-name: mine' }),
    { metadata: { 'original-name': 'mine', 'original-original-name': 'X' } },
  ],
  [
    '__proto__',
    skillText('x', 'd', { fields: 'a: {__proto__: b}' }),
    { metadata: { 'original-a': '{"__proto__":"b"}' } },
  ],
  ['UTF-16', Buffer.from(`\ufeff${skillText('x', 'é')}`, 'utf16le'), { description: 'é' }],
])('%s gets a plain header and loses nothing', async (_, content, fields) => {
  const { original, served, again } = await roundTrip(content);
  expect(served.frontmatter).toMatchObject(fields);
  expect(again.body).toBe(original.body);
});

test('any skill that loads is verified, and reads back to the same name, description and body', async () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ': ',
      ' #',
      '"',
      "'",
      '\\',
      '\n',
      '\r\n',
      '---',
      '\u2028---\u2028',
      '\u0085',
      '&a',
      '- ',
      '1e21',
      'null',
      'word '.repeat(210),
    ),
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.stringMatching(/^[a-z]{1,8}$/),
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
  const scalar = fc.oneof(
    text,
    text.map((each) => JSON.stringify(each)),
  );
  const key = fc.oneof(fc.constantFrom('metadata', 'compatibility', 'license', '1', 'true', '__proto__'), scalar);
  const field = fc.tuple(key, fc.oneof(scalar, fc.json({ maxDepth: 3 }))).map((pair) => `${pair.join(': ')}\n`);
  const file = fc
    .tuple(fc.oneof(fc.constant('x'), scalar), scalar, fc.array(field, { maxLength: 2 }), text)
    .map(
      ([name, description, fields, body]) =>
        `---\nname: ${name}\ndescription: ${description}\n${fields.join('')}---\n${body}`,
    );
  let loaded = 0;
  await fc.assert(
    fc.asyncProperty(file, async (content) => {
      const { original, served, again } = await roundTrip(content);
      if (!original) return;
      loaded++;
      expect(served.verified).toBe(true);
      expect(again.metadata['original-name'] ?? again.name).toBe(original.name);
      expect(again.metadata['original-description'] ?? again.description).toBe(original.description);
      expect(again.body).toBe(original.body);
    }),
    { numRuns: Number(process.env.RUNS ?? 400) },
  );
  expect(loaded).toBeGreaterThan(100);
});

test.each([
  ['nothing', ''],
  ['a blank line', '\n'],
  ['a comment that holds a fence', '<!--\n---\n-->\n'],
])('with %s above a header that must change, the body is served whole', async (_, above) => {
  const body = '\ufeff潮汐\r\n\n---\n\nname: other\n---\nEnd';
  const { again } = await roundTrip(above + skillText('High Tide', 'Finds it.', { body }));
  expect(again).toMatchObject({ name: 'high-tide', description: 'Finds it.', body: `\n${body}` });
});
