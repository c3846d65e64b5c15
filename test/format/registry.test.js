import { createSkillRegistry, skillSourceFromEntries } from 'skillway/format';
import { expect, test } from 'vitest';
import { skillText } from '../support/folders.js';

const knots = (text, id) =>
  skillSourceFromEntries(
    [
      { name: 'SKILL.md', content: skillText('knots', 'Ties knots.', { body: '[bowline](a.md) [lost](b.md)' }) },
      { name: 'a.md', content: text },
      { name: 'unlinked.md', content: 'Never offered.' },
    ],
    { id },
  );

test('the first skill of a name wins, and a bad source is a warning', async () => {
  const registry = await createSkillRegistry([skillSourceFromEntries([]), knots('Loop.', 'a'), knots('Hitch.', 'b')]);
  expect(registry.warnings).toEqual([expect.stringContaining('SKILL.md not found'), expect.stringContaining('"b"')]);
  expect(registry.systemPrompt()).toMatch(/read_skill[^]*\n\n<available_skills>[^]*knots[^]*bowline/);
  expect(registry.readTool().parametersJsonSchema.properties.name.enum).toEqual(['knots']);
  expect((await registry.loadSkill('knots')).resources).toEqual([{ name: 'bowline', path: 'a.md', content: 'Loop.' }]);
  expect(await registry.read({ name: 'knots', resource: 'bowline' })).toEqual({ ok: true, content: 'Loop.' });
  const refused = [{ name: 'knots', resource: 'unlinked.md' }, { name: 'sails' }, null].map((args) =>
    registry.read(args),
  );
  expect((await Promise.all(refused)).map(({ code }) => code)).toEqual([
    'RESOURCE_NOT_FOUND',
    'SKILL_NOT_FOUND',
    'INVALID_ARGUMENT',
  ]);
  expect(knots('Loop.').fingerprint).not.toBe(knots('Hitch.').fingerprint);
});

test('a source of your own is refreshed, and asked for resources that it did not load', async () => {
  const skills = [];
  const source = {
    id: 'mine',
    fingerprint: '1',
    list: async () => skills,
    load: async () => ({ ...skills[0], body: 'Hoist.', resources: [] }),
    readResource: async (_, path) => (path === 'jib.md' ? 'Trim.' : null),
    async refresh() {
      skills.push({ name: 'sails', description: 'Sets sails.', resources: [{ name: 'Jib', path: 'jib.md' }] });
      this.fingerprint = '2';
    },
  };
  const registry = await createSkillRegistry([source]);
  expect([registry.systemPrompt(), await registry.loadSkill('sails')]).toEqual([null, null]);
  await registry.refresh();
  expect(registry.snapshot()).toEqual({ skills, warnings: [], fingerprint: '2' });
  for (const resource of ['jib.md', 'Jib'])
    expect(await registry.read({ name: 'sails', resource })).toEqual({ ok: true, content: 'Trim.' });
});
