import fc from 'fast-check';
import { expect, it } from 'vitest';
import { postgresSource } from '../../src/sources/postgres/index.ts';

it.each([
  ['postgres://me:hush@db.example:5433/skills', 'postgres://db.example:5433/skills'],
  [' PostgreSQL://me:hu@sh@[::1]/skills?sslmode=verify-full\n', 'postgres://[::1]/skills'],
  ['postgres://db.example/skills?password=hush&sslpassword=hush', 'postgres://db.example/skills'],
  ['postgres://me:hush@/skills?host=/run/postgresql&port=5433', 'postgres:///skills?host=/run/postgresql&port=5433'],
])('labels %j by its place alone', (url, label) => {
  expect(postgresSource(url).label).toBe(label);
});

it.each([
  'postgres://me:123/hush@db.example/skills',
  'postgres://me:hush#1@db.example/skills',
  'postgres://me:hush/skills',
  'postgres://db.example/skills&password=hush',
  'postgres://db.example/skills?port=1;password=hush',
  'host=db.example password=hush',
])('refuses %j without quoting it', (url) => {
  expect(() => postgresSource(url)).toThrow(
    /^That is not a URL like postgres:\/\/user:password@host:5432\/database\.$/,
  );
});

it.each([
  ['postgres://me:hush@one.example:5432,two.example:5432/skills', 'Name one host'],
  ['postgres://one.example,two.example/skills', 'Name one host'],
  ['postgres://db.example/skills?user=me@example', '?user=name%40domain'],
  ['postgres://me:hu,/sh@db.example/skills', 'In a name or a password'],
])('says what is wrong with %j', (url, words) => {
  expect(() => postgresSource(url)).toThrow(expect.objectContaining({ hint: expect.stringContaining(words) }));
});

it('never takes part of a password for the place', () => {
  const password = fc.string({
    unit: fc.constantFrom('a', '1', ':', '/', '?', '#', '@', '%', '[', ']', '&', '=', ' '),
  });
  const outcome = (url) => {
    try {
      return postgresSource(url).label;
    } catch (error) {
      return error.code;
    }
  };
  fc.assert(
    fc.property(password, (text) => {
      expect(['postgres://db/skills', 'bad-database-url']).toContain(outcome(`postgres://me:${text}@db/skills`));
    }),
    { numRuns: 2000 },
  );
});
