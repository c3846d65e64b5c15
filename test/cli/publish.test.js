import { expect, test } from 'vitest';
import { skillway } from '../support/command.js';

test('publish names both ways to give the database', async () => {
  const stderr = expect.stringContaining('--to or SKILLWAY_DATABASE');
  expect(await skillway(['publish', '--list'])).toMatchObject({ status: 2, stderr });
});
