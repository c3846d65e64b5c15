import { posix } from 'node:path';
import { flatId, slugOf } from '../catalog/ids.ts';
import { SkillwayError } from '../errors.ts';
import { formatCount } from '../limits.ts';
import { closestId } from '../skills/closest-id.ts';
import { isInLibrary, isShared } from './library/layout.ts';

/**
 * The installed skills that the user means: by folder, id or name as written, or all in a folder of the library.
 * Throws `skill-not-found`, or `ambiguous-name` for namesakes in the library.
 */
export function installedNames(typed: readonly string[], known: ReadonlyMap<string, { id: string }>): string[] {
  const library = [...known].filter(([name]) => isInLibrary(name));
  return typed.flatMap((text) => {
    const spellings = [text, flatId(text), slugOf(text)];
    const exact = spellings.find((each) => each !== undefined && known.has(each) && !isShared(each));
    if (exact) return exact;
    const inFolder = library.filter(([name]) => name.startsWith(text.replace(/\/?$/, '/')));
    const called = library.filter(
      ([name, { id }]) => !isShared(name) && aliasesOf(name, id).some((alias) => spellings.includes(alias)),
    );
    const names = (called.length > 0 ? called : inFolder).map(([name]) => name);
    if (called.length > 1) {
      const message = `${JSON.stringify(text)} is the name of ${names.length} skills in the library.`;
      throw new SkillwayError('ambiguous-name', message, { hint: `Name one of them: ${names.join(', ')}.` });
    }
    if (names.length > 0) return names;
    const hint = nearestOf(
      text,
      [...known.keys()].map((name) => posix.basename(name)),
    );
    throw new SkillwayError('skill-not-found', `No skill named ${JSON.stringify(text)} was installed here.`, { hint });
  });
}

/** Its folder, its id in the source, and the id that a catalog gives it when it has a namesake. */
function aliasesOf(name: string, id: string): string[] {
  return [posix.basename(name), id, `${slugOf(posix.dirname(name))}/${posix.basename(id)}`];
}

/** The items that have one of the typed names. Throws `skill-not-found` for a name that none has. */
export function pickByName<Item>(
  typed: readonly string[],
  items: Item[],
  namesOf: (item: Item) => (string | undefined)[],
): Item[] {
  const known = items.flatMap(namesOf).filter((name) => name !== undefined);
  const missing = typed.find((text) => !known.includes(text));
  if (missing === undefined) return items.filter((item) => typed.some((text) => namesOf(item).includes(text)));
  const message = `No skill named ${JSON.stringify(missing)} is in a host's folder here.`;
  throw new SkillwayError('skill-not-found', message, { hint: nearestOf(missing, known) });
}

export function nearestOf(typed: string, known: readonly string[]): string | undefined {
  const id = closestId(typed, known, () => true);
  return id && `Did you mean "${id}"?`;
}

/** A list for a sentence, cut short where it is long. */
export function someOf(items: readonly string[], most = 10): string {
  const more = items.length - most;
  return items.slice(0, most).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
}

/** Quotes a word for a command that the user may paste, since a source can give its folders any names. */
export function typedForShell(word: string): string {
  return /^[\w./:@][\w./:@#+-]*$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
