export interface Pattern {
  /** As written. */
  text: string;
  excludes: boolean;
  expression: RegExp;
}

const literal = (text: string): string => text.replace(/[\\^$.+?()[\]{}|]/g, '\\$&');

/** For the name of a tool or a prompt, or a URI. */
export function namePattern(text: string): Pattern {
  return patternOf(text, (body) => `^${literal(body).replace(/\*+/g, '.*')}$`);
}

/** For a main file's path from the root of its source. What matches a folder matches all below it. */
export function pathPattern(text: string): Pattern {
  return patternOf(text, (body) => {
    const names = body.split(/[\\/]/).filter((name) => name !== '' && name !== '.');
    const parts = names.map((name) => (name === '**' ? '(?:[^/]+/)*' : `${literal(name).replace(/\*+/g, '[^/]*')}/`));
    return `^${parts.join('')}`;
  });
}

/** What a `pathPattern` is tested on. */
export const pathSubject = (location: string): string => `${location.normalize()}/`;

/** A slip of letter case in an exclusion must not let anything out. */
function patternOf(text: string, translate: (body: string) => string): Pattern {
  const excludes = text.startsWith('!');
  const body = (excludes ? text.slice(1) : text).trim().normalize();
  return { text, excludes, expression: new RegExp(translate(body), excludes ? 'is' : 's') };
}

/** An exclusion wins, wherever in the list it stands. */
export function matches(patterns: readonly Pattern[], subject: string): boolean {
  const matching = patterns.filter(({ expression }) => expression.test(subject));
  return matching.length > 0 && !matching.some(({ excludes }) => excludes);
}
