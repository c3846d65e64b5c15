import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveSkillUri, skillUri } from '../../src/catalog/uri.ts';

const ids = ['tides', 'team/tides'];
const skills = new Map(ids.map((id) => [id, { id }]));
const joined = (...pieces) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 2 })))
    .map((all) => all.join(''));

test("any file's URI leads back to it, also once a client has normalised it", () => {
  const name = joined('%', '%2F', '#', '?', ' ', '+', '\\', '.', 'a').filter((text) => !/^\.{0,2}$|\//.test(text));
  const leadsBack = (id, names) => {
    const [uri, file] = [skillUri(id, names.join('/')), { skill: { id }, path: names.join('/') }];
    expect([uri, new URL(uri).href].map((each) => resolveSkillUri(each, skills))).toEqual([file, file]);
  };
  fc.assert(fc.property(fc.constantFrom(...ids), fc.array(name, { maxLength: 3 }), leadsBack), { numRuns: 500 });
});

test('any other text names nothing, or just what it spells', () => {
  const start = fc.constantFrom('skill://tides/', 'skill://team/tides', 'skill://team', 'skill://', 'skill:', '');
  const rest = joined('/', 'tides', '..', '%', '%2f', '%2e', '%25', '%00', '%c0%ae', '%ed%a0%80', '%C3%A9');
  const isSound = (uri) => {
    const found = resolveSkillUri(uri, skills);
    if (!found) return;
    const whole = `skill://${found.skill.id}/${found.path}`;
    expect([whole, whole.replace(/\/$/, '')]).toContain(decodeURIComponent(uri));
    expect(uri).not.toMatch(/%2f/i);
  };
  fc.assert(
    fc.property(start, rest, (...parts) => isSound(parts.join(''))),
    { numRuns: 1000 },
  );
});
