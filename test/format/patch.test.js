import fc from 'fast-check';
import { applySkillPatch, createSkillPatch, diffSkillContent, validateSkillPatch } from 'skillway/format';
import { expect, test } from 'vitest';
import { skillText } from '../support/folders.js';

const patchOf = (...operations) => ({ version: 1, operations });
const apply = (content, patch, options) => applySkillPatch(content, patch, { validate: false, ...options });
const codes = ({ errors }) => errors.map(({ code }) => code);
const numbered = (count, line = String) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

test.each([
  [{ type: 'replace', before: 'two', after: '$&' }, 'one $& one'],
  [{ type: 'insert', anchor: 'two', text: '!' }, 'one two! one'],
  [{ type: 'add', anchor: 'two', text: '!', position: 'before' }, 'one !two one'],
  [{ type: 'delete', before: 'two ' }, 'one one'],
  [{ type: 'remove', before: 'one', expectedMatches: 2 }, ' two '],
  [{ type: 'replace', before: 'one', after: '1', occurrence: { index: 2, of: 2 } }, 'one two 1'],
])('applies %j', (operation, content) => {
  expect(apply('one two one', patchOf(operation))).toEqual({ ok: true, content, appliedOperations: 1 });
});

test.each([
  [{ before: 'six\n' }, { code: 'OPERATION_TARGET_NOT_FOUND', snippet: 'six\\n' }],
  [{ before: 'one' }, { code: 'OPERATION_TARGET_AMBIGUOUS', matchCount: 2 }],
  [
    { before: 'one', expectedMatches: 3 },
    { code: 'OPERATION_MATCH_COUNT_MISMATCH', matchCount: 2, expectedMatches: 3 },
  ],
  [{ before: 'one', occurrence: { index: 1, of: 3 } }, { code: 'OPERATION_MATCH_COUNT_MISMATCH' }],
  [{ before: '' }, { code: 'OPERATION_TARGET_EMPTY' }],
  [{ before: 'one', after: 'x'.repeat(2 ** 22), expectedMatches: 2 }, { code: 'PATCH_TOO_LARGE' }],
])('stops at a failing operation, case %#', (fields, issue) => {
  const result = apply(
    'one two one',
    patchOf({ type: 'delete', before: 'two' }, { type: 'replace', after: '', ...fields }),
  );
  expect(result).toEqual({
    ok: false,
    appliedOperations: 1,
    errors: [expect.objectContaining({ ...issue, operationIndex: 1 })],
  });
});

test.each([
  [JSON.stringify(patchOf()), ['PATCH_NOT_OBJECT']],
  [{ version: '1', operations: [] }, ['PATCH_INVALID_VERSION']],
  [{ version: 1 }, ['PATCH_MISSING_OPERATIONS']],
  [patchOf(...Array(1001).fill({})), ['PATCH_TOO_LARGE']],
  [patchOf(null, { type: 'move' }, { type: 'replace', before: 'a' }), Array(3).fill('OPERATION_INVALID')],
  [patchOf({ type: 'insert', text: 'a' }, { type: 'delete', before: '' }), Array(2).fill('OPERATION_TARGET_EMPTY')],
  [patchOf({ type: 'add', anchor: 'a', text: 'b', position: 'under' }), ['OPERATION_INVALID_POSITION']],
  [patchOf({ type: 'delete', before: 'a', expectedMatches: 0 }), ['OPERATION_INVALID_EXPECTED_MATCHES']],
])('a malformed patch gives coded issues, case %#', (patch, expected) => {
  expect(codes(validateSkillPatch(patch))).toEqual(expected);
  expect(applySkillPatch('a', patch)).toEqual(validateSkillPatch(patch));
});

test('unknown keys are dropped, and the options are checked too', () => {
  const operation = { type: 'delete', before: 'a' };
  expect(validateSkillPatch({ ...patchOf({ ...operation, why: 1 }), by: 1 })).toEqual({
    ok: true,
    patch: patchOf(operation),
  });
  expect(apply('aa', patchOf(operation), { expectedMatches: 2 }).content).toBe('');
  expect(codes(apply('a', patchOf(operation), { expectedMatches: 1.5 }))).toEqual([
    'OPERATION_INVALID_EXPECTED_MATCHES',
  ]);
});

test('no value makes a patch throw', () => {
  const key = fc.constantFrom('before', 'after', 'anchor', 'text', 'position', 'expectedMatches', 'occurrence');
  const operation = fc
    .tuple(fc.constantFrom('replace', 'add', 'remove'), fc.dictionary(key, fc.anything({ maxDepth: 1 })))
    .map(([type, fields]) => ({ type, ...fields }));
  const isCoded = (patch) => {
    const result = applySkillPatch('abc', patch);
    return !result.ok && result.content === undefined && result.errors.length > 0;
  };
  fc.assert(fc.property(fc.oneof(fc.anything(), operation.map(patchOf)), isCoded), { numRuns: 500 });
});

test('the result must be a valid skill, and may keep the extra fields that it had', () => {
  const content = skillText('kite', 'Flies.', { fields: 'tags: [sky]' });
  const change = (before, after, validate) =>
    applySkillPatch(content, patchOf({ type: 'replace', before, after }), { validate });
  expect(change('Flies.', 'Soars.').ok).toBe(true);
  expect(codes(change('name: kite', 'name: Big Kite'))).toEqual(['SKILL_INVALID', 'SKILL_INVALID']);
  expect(change('Flies.', 'Soars.', { expectedName: 'other' }).ok).toBe(false);
  expect([change('tags', 'zones').ok, change('tags', 'zones', { allowedFields: ['zones'] }).ok]).toEqual([false, true]);
});

test('a diff lists deletions before insertions', () => {
  const segment = (type, ...lines) => ({ type, lines });
  expect(diffSkillContent('a\nb\nc\n', 'a\nx\ny\nc\n')).toEqual({
    baseLineCount: 4,
    updatedLineCount: 5,
    segments: [segment('equal', 'a'), segment('delete', 'b'), segment('insert', 'x', 'y'), segment('equal', 'c', '')],
  });
});

test('a patch has context, and joins changes that are near', () => {
  const before = numbered(20, (index) => `<${index}>`);
  const { operations } = createSkillPatch(before, before.replace(/<(3|5|15)>/g, 'x'), { contextLines: 1 });
  expect(operations).toEqual([
    { type: 'replace', before: '<2>\n<3>\n<4>\n<5>\n<6>', after: '<2>\nx\n<4>\nx\n<6>' },
    { type: 'replace', before: '<14>\n<15>\n<16>', after: '<14>\nx\n<16>' },
  ]);
  expect(createSkillPatch(before, before)).toEqual(patchOf());
});

test('a patch from one text to another gives the other', () => {
  const lines = fc.array(fc.constantFrom('', 'a', 'a', 'aa', 'b', 'c\r'), { maxLength: 150, size: 'max' });
  const text = fc.oneof(
    fc.string(),
    lines.map((each) => each.join('\n')),
  );
  const roundTrips = (before, after, contextLines) => {
    expect(apply(before, createSkillPatch(before, after, { contextLines })).content).toBe(after);
    const types = diffSkillContent(before, after)
      .segments.map(({ type }) => type[0])
      .join('');
    expect(types).not.toMatch(/id|(.)\1/);
  };
  fc.assert(fc.property(text, text, fc.nat(3), roundTrips), { numRuns: 1000 });
});

test.each([
  ['one of 50,000 equal lines', () => 'same', (index) => (index === 31_000 ? 'other' : 'same'), 1000],
  ['a line of a repeating block', (index) => index % 7, (index) => (index === 31_000 ? 'other' : index % 7), 1000],
  ['both ends', String, (index) => (index % 49_999 ? index : 'other'), 1000],
  ['every tenth line', String, (index) => (index % 10 ? index : 'other'), Infinity],
  ['the order of all lines', String, (index) => (index * 7919) % 50_000, Infinity],
])('a change to %s', (_, oldLine, newLine, mostBytes) => {
  const [before, after] = [numbered(50_000, oldLine), numbered(50_000, newLine)];
  const json = JSON.stringify(createSkillPatch(before, after));
  expect(apply(before, JSON.parse(json)).content === after).toBe(true);
  expect(json.length).toBeLessThan(mostBytes);
});

test('an occurrence counts every place where its target starts, however the text repeats', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'a', 'b', 'ab'), minLength, maxLength });
  const counts = (content, before) => {
    const starts = [...content.matchAll(new RegExp(`(?=${before})`, 'g'))];
    const patch = patchOf({ type: 'delete', before, occurrence: { index: 1, of: 999 } });
    expect(apply(content, patch).errors[0].matchCount).toBe(starts.length);
  };
  fc.assert(fc.property(text(10, 60), text(1, 5), counts), { numRuns: 2000 });
  const patch = patchOf({ type: 'delete', before: 'a'.repeat(500_000), occurrence: { index: 1, of: 500_001 } });
  expect(apply('a'.repeat(1_000_000), patch).content).toHaveLength(500_000);
});
