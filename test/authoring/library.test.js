import { openSkills } from 'skillway';
import { newSkill, reportHosts, testTriggers } from 'skillway/authoring';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';

test('a new skill passes its own trigger tests, and hosts would describe it', async () => {
  const parent = folder({});
  newSkill('tide-log', { parent });
  const skills = await openSkills(parent);
  const report = await testTriggers(skills).finally(() => skills.close());
  expect(report).toMatchObject({ ok: true, passed: 2, total: 2 });
  const { hosts } = await reportHosts({ from: [parent], hosts: ['opencode'] });
  expect(hosts).toMatchObject([{ skills: [{ name: 'tide-log', state: 'described' }] }]);
});
