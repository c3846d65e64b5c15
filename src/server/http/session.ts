// A 2025 client cancels a request by its id, which other clients use too. A session id tells them apart, and does
// nothing else: none is stored, so any replica takes any, and none expires.
import type { AuthInfo } from '@modelcontextprotocol/server';
import { subjectOf } from '../access/identity.ts';

export const SESSION_HEADER = 'mcp-session-id';

export interface Asker {
  authInfo: AuthInfo | undefined;
  session?: string | string[];
}

/** Gives a session id with the answer to `initialize`. */
export function withSession(response: Response): Response {
  if (response.ok) response.headers.set(SESSION_HEADER, crypto.randomUUID());
  return response;
}

/** The subject must match too, so that a leaked session id is useless to anyone who signs in as someone else. */
export function isSameAsker(a: Asker, b: Asker): boolean {
  return Boolean(a.session) && a.session === b.session && subjectOf(a.authInfo) === subjectOf(b.authInfo);
}
