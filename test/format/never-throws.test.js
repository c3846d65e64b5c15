import fc from 'fast-check';
import { applySkillPatch, validateSkillContent, validateSkillEntries, validateSkillProperties } from 'skillway/format';
import { expect, test } from 'vitest';
import { skillText } from '../support/folders.js';

test('a validator answers any value with messages', () => {
  fc.assert(
    fc.property(fc.oneof(fc.constantFrom(null, undefined), fc.jsonValue()), (value) => {
      expect(validateSkillContent(value, value)).not.toEqual([]);
      expect(validateSkillProperties(value, value)).not.toEqual([]);
      expect(validateSkillEntries(value, value)).not.toEqual([]);
      expect(validateSkillEntries([{ name: 'SKILL.md', content: value }])).not.toEqual([]);
      const messages = validateSkillContent(skillText('knots'), { expectedName: value, allowedFields: value });
      expect(messages).toHaveLength(value === null || value === undefined ? 0 : 1);
    }),
  );
});

test('a file is not a directory, and is not said to be missing', () => {
  expect(validateSkillEntries(null, { location: 'a', isDirectory: false })).toEqual(['Not a directory: a']);
  expect(validateSkillEntries([], { exists: false, isDirectory: false })).toEqual(['Path does not exist: skill']);
});

test('an empty "before" matches empty content once', () => {
  const apply = (expectedMatches) =>
    applySkillPatch('', {
      version: 1,
      operations: [{ type: 'replace', before: '', after: skillText('knots'), expectedMatches }],
    });
  expect(apply(1).content).toBe(skillText('knots'));
  expect(apply(2).errors).toMatchObject([{ code: 'OPERATION_MATCH_COUNT_MISMATCH', matchCount: 1 }]);
});
