import { SkillwayError } from '../errors.ts';

const SCHEME = /^\s*postgres(ql)?:\/\//i;
/** An `@` past the host means that a password held a `/`, `?` or `#`, and part of it would pass for the host. */
const AFTER_SCHEME = /^(?:[^/?#]*@)?(?<host>(?:\[[^\]@]*\]|[^/?#@:]*)(?::\d*)?)(?<path>\/[^?#@]*)?(?<query>\?[^#@]*)?$/;

export function isPostgresUrl(text: string): boolean {
  return SCHEME.test(text);
}

/** Names a database by its place alone, so it is safe in any message, log or key. */
export function labelOf(url: string): string {
  const parts = isPostgresUrl(url) ? AFTER_SCHEME.exec(url.trim().replace(SCHEME, ''))?.groups : undefined;
  if (!parts) {
    throw new SkillwayError('bad-database-url', 'That is not a URL like postgres://user:password@host:5432/database.', {
      hint: 'In a name or a password, write / as %2F, ? as %3F, # as %23 and @ as %40.',
    });
  }
  const place = [...new URLSearchParams(parts.query)].filter(([name]) => name === 'host' || name === 'port');
  const query = place.map(([name, value]) => `${name}=${value}`).join('&');
  return `postgres://${parts.host}${parts.path ?? ''}${query && `?${query}`}`;
}
