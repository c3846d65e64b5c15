import { isMainFile } from '../../catalog/layout.ts';

export interface Pattern {
  /** As written. */
  text: string;
  excludes: boolean;
  expression: RegExp;
  /** As a path in lower case. */
  folded: string;
  /** The start of `folded`, up to its first wildcard. With no wildcard, it is all of `folded` and a slash. */
  fixed: string;
}

const literal = (text: string): string => text.replace(/[\\^$.+?()[\]{}|]/g, '\\$&');

const namesIn = (path: string): string[] => path.split(/[\\/]/).filter((name) => name !== '' && name !== '.');

const bodyOf = (text: string): string => text.replace(/^!/, '').trim().normalize();

/** For the name of a tool or a prompt, or a URI. */
export function namePattern(text: string): Pattern {
  return patternOf(text, (body) => `^${literal(body).replace(/\*+/g, '.*')}$`);
}

/** For a main file's path from the root of its source. What matches a folder matches all below it. */
export function pathPattern(text: string): Pattern {
  return patternOf(text, (body) => {
    const parts = namesIn(body).map((name) =>
      name === '**' ? '(?:[^/]+/)*' : `${literal(name).replace(/\*+/g, '[^/]*')}/`,
    );
    return `^${parts.join('')}`;
  });
}

/** What a `pathPattern` is tested on. */
export const pathSubject = (location: string): string => `${location.normalize()}/`;

export const matchesFixedPart = ({ fixed }: Pattern, location: string): boolean =>
  pathSubject(location).toLowerCase().startsWith(fixed);

/** Whether an exclusion names something inside this skill's folder, which would be served as a supporting file. */
export function excludesPartOf({ folded, excludes }: Pattern, location: string): boolean {
  const cut = location.lastIndexOf('/') + 1;
  if (!excludes || cut === 0) return false;
  return folded.startsWith(location.slice(0, cut).normalize().toLowerCase()) && isMainFile(location.slice(cut));
}

/** An exclusion ignores letter case, so that a typo in case does not expose anything. */
function patternOf(text: string, translate: (body: string) => string): Pattern {
  const excludes = text.startsWith('!');
  const folded = namesIn(bodyOf(text)).join('/').toLowerCase();
  const [fixed] = (folded && `${folded}/`).split('*', 1);
  return { text, excludes, folded, fixed, expression: new RegExp(translate(bodyOf(text)), excludes ? 'is' : 's') };
}

/** An exclusion wins, wherever in the list it stands. */
export function matches(patterns: readonly Pattern[], subject: string): boolean {
  const matching = patterns.filter(({ expression }) => expression.test(subject));
  return matching.length > 0 && !matching.some(({ excludes }) => excludes);
}
