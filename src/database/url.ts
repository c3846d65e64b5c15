import { SkillwayError } from '../errors.ts';

const SCHEME = /^\s*postgres(ql)?:\/\//i;
/**
 * An `@` after the host means that the password has an unescaped `/`, `?` or `#`. Such a URL must not match, or part of
 * the password would be shown as the host.
 */
const PARTS = /^(?:[^/?#]*@)?(?<host>(?:\[[^\]@]*\]|[^/?#@:]*)(?::\d*)?)(?<path>\/[^?#@]*)?(?<query>\?[^#@]*)?$/;

export function isPostgresUrl(text: string): boolean {
  return SCHEME.test(text);
}

/** Names a database by its place alone, so it is safe in any message, log or key. */
export function labelOf(url: string): string {
  const parts = isPostgresUrl(url) ? PARTS.exec(url.trim().replace(SCHEME, ''))?.groups : undefined;
  const { host = '', path = '', query } = parts ?? {};
  const place = [...new URLSearchParams(query)].filter(([name]) => name === 'host' || name === 'port');
  // A `=` there is a setting after the wrong separator, and that setting may be the password.
  if (!parts || host.includes(',') || [host, path, ...place.flat()].some((part) => part.includes('='))) {
    const message = 'That is not a URL like postgres://user:password@host:5432/database.';
    throw new SkillwayError('bad-database-url', message, { hint: hintFor(url) });
  }
  return `postgres://${host}${path}${place.map(([name, value], at) => `${at ? '&' : '?'}${name}=${value}`).join('')}`;
}

function hintFor(url: string): string {
  if (/(:\/\/|@)[^/?#@]*,[^/?#@]*([/?][^@]*)?$/.test(url))
    return 'Name one host: a list of hosts is not supported. For failover, use a DNS name or a proxy.';
  if (/[?&]\w+=[^&]*@/.test(url)) return 'In a setting after the ?, write @ as %40, as in ?user=name%40domain.';
  return 'In a name or a password, write / as %2F, ? as %3F, # as %23 and @ as %40.';
}
