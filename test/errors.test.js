import { connect } from 'skillway/testing';
import { expect, test } from 'vitest';
import { serve, textOf } from './server/faces.js';

const fields = (names) => `An object was thrown in place of an error, with the fields ${names}.`;

test.each([
  ['Out of ink.', 'Out of ink.'],
  [null, 'null'],
  [{ status: 507, message: 'Out of ink.' }, 'Out of ink.'],
  [{ toString: () => 'Out of ink.' }, 'Out of ink.'],
  [{ status: 507, token: 'hunter2' }, fields('["status","token"]')],
  [Object.create(null), fields('[]')],
])('explains a thrown %j', async (thrown, line) => {
  const client = await connect(
    serve({ tools: [{ name: 'print', handler: () => Promise.reject(thrown) }], onError() {} }),
  );
  expect(textOf(await client.callTool({ name: 'print' }))).toBe(line);
});
