import type { AuthInfo } from '@modelcontextprotocol/server';

/** Who a caller is. All the users of one OAuth client share its `clientId`, so the subject comes first. */
export function subjectOf(authInfo: AuthInfo | undefined): string | undefined {
  const subject = authInfo?.extra?.subject;
  return typeof subject === 'string' ? subject : authInfo?.clientId;
}

export function groupsOf(authInfo: AuthInfo): string[] {
  return [authInfo.extra?.groups].flat().flatMap((group) => (typeof group === 'string' ? group.normalize() : []));
}

/** Infinity for a caller whose sign-in does not end. */
export function millisecondsLeft(authInfo: AuthInfo | undefined): number {
  return authInfo?.expiresAt === undefined ? Infinity : authInfo.expiresAt * 1000 - Date.now();
}
