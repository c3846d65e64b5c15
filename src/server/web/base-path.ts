/** Names the path under which callers reach the routes. A mounted server sets it, and so may a proxy. */
export const BASE_PATH_HEADER = 'x-forwarded-prefix';

/** That header's path, with no final slash. Undefined when it is no plain path, which could not be put in a link. */
export function basePathIn(header: unknown = ''): string | undefined {
  return typeof header === 'string' && /^(\/[\w.:%~@-]+)*\/?$/.test(header) ? header.replace(/\/$/, '') : undefined;
}

/** A route's path as the caller of `request` reaches it. */
export function linkTo(request: Request, path: string): string {
  return (basePathIn(request.headers.get(BASE_PATH_HEADER)) ?? '') + path;
}
