import { UriTemplate } from '@modelcontextprotocol/server';

/** Gives a URI's variables, still percent-encoded; or undefined if it does not fit. */
export type UriMatcher = (uri: string) => Record<string, string> | undefined;

const FINAL_QUERY = /(?:\{[?&][^{}]*\})+$/;

/** The SDK wants every query variable, in order. RFC 6570 leaves out those without a value. */
export function uriMatcher(template: string): UriMatcher {
  const query = FINAL_QUERY.exec(template)?.[0] ?? '';
  const names = new Set(query.replace(/:\d+/g, '').match(/[^{}?&,*\s]+/g));
  const rest = template.slice(0, template.length - query.length);
  const pattern = new UriTemplate(rest);

  function matchRest(uri: string): ReturnType<UriMatcher> {
    const variables = pattern.match(uri);
    if (!variables) return undefined;
    return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, String(value)]));
  }

  return (uri) => {
    const start = query ? uri.indexOf('?') : -1;
    if (start < 0) return matchRest(uri);
    const given = new Map<string, string>();
    const others: string[] = [];
    for (const pair of uri.slice(start + 1).split('&')) {
      const [name] = pair.split('=', 1);
      const value = pair.slice(name.length + 1);
      if (names.has(name)) given.set(name, given.has(name) ? `${given.get(name)},${value}` : value);
      else if (pair) others.push(pair);
    }
    // A misspelt query variable must not be ignored, nor be read as the end of a path variable.
    if (others.length > 0 && !rest.includes('?')) return undefined;
    const variables = matchRest(uri.slice(0, start) + (others.length > 0 ? `?${others.join('&')}` : ''));
    return variables && { ...variables, ...Object.fromEntries(given) };
  };
}
