import { SkillwayError } from '../errors.ts';

/** Each is tested on the system's error code or PostgreSQL's SQLSTATE, then a space and the message. */
const HINTS: [RegExp, string][] = [
  [/^ECONNREFUSED/, 'Is PostgreSQL running there?'],
  [/^28P01|client password must be/, 'Give the right password in the URL, or in PGPASSWORD.'],
  [/^3D000/, 'Create the database first; skillway makes its own tables.'],
  [/^42501/, 'docs/postgres.md lists the rights that each role needs.'],
  [/^25006/, 'This is a standby or a read-only database. Name the primary.'],
  [
    /^\S*(CERT|UNABLE_TO_VERIFY)/,
    "Add sslrootcert=FILE to the URL to trust the server's certificate authority, and use the host name on its " +
      'certificate. To encrypt without verifying, as psql does, use sslmode=require&uselibpqcompat=true.',
  ],
  [/does not support SSL/, 'Turn on TLS in PostgreSQL, or take the TLS settings out of the URL.'],
];

/** The network fails, or the server is starting, stopping or full. */
const PASSING =
  /^(ECONN|EHOST|ENET|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPIPE|08|57P0|53300)|^ENOENT connect|^ (Connection terminated|.*timeout)/;

/** A failure that may end by itself, unlike a wrong password. */
export class DatabaseDown extends SkillwayError {}

/** The driver's error is not kept as the cause, since it can hold the client, and so the password. */
export function failureOf(label: string, { message, code = '' }: NodeJS.ErrnoException): SkillwayError {
  const subject = `${code} ${message}`;
  const hint = HINTS.find(([pattern]) => pattern.test(subject))?.[1];
  const Failure = PASSING.test(subject) ? DatabaseDown : SkillwayError;
  return new Failure('database-failed', `Cannot use ${label}: ${(message || code).replace(/\.$/, '')}.`, { hint });
}
