import { expect, test } from 'vitest';
import { explain } from '../src/errors.ts';

const fields = (names) => `An object was thrown in place of an error, with the fields ${names}.`;

test.each([
  ['Out of ink.', 'Out of ink.'],
  [null, 'null'],
  [{ status: 507, message: 'Out of ink.' }, 'Out of ink.'],
  [{ toString: () => 'Out of ink.' }, 'Out of ink.'],
  [{ status: 507, token: 'hunter2' }, fields('["status","token"]')],
  [Object.create(null), fields('[]')],
])('explains a thrown %j', (thrown, line) => {
  expect(explain(thrown)).toBe(line);
});
