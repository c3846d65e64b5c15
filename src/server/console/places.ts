import { basename, dirname, isAbsolute, sep } from 'node:path';
import { isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import { OF_A_WHOLE_SOURCE } from '../../catalog/source.ts';
import type { Diagnostic } from '../../errors.ts';
import { rootsOf } from '../catalog/source-roots.ts';

/** A diagnostic that may leave this machine. */
export interface Problem extends Omit<Diagnostic, 'path'> {
  /** A POSIX path in the source. Empty for the source as a whole. */
  place: string;
  /** The id of the skill whose main file this is, if it loaded. */
  skill?: string;
}

/** The catalog's own words for these name another skill's file, which may be hidden, or quote another program. */
const REWORDED: Record<string, (id?: string) => string> = {
  'duplicate-name': (id) => `Another skill has the same name${id ? `, so this one is "${id}"` : ''}.`,
  shadowed: () => 'Not loaded: an earlier source has a skill of this name.',
  'source-down': () => 'The source cannot be read now, so its last good state is served.',
};

/** How Node's errors quote a path. */
const QUOTED_PATH = /(?<=')(?:\/|[A-Z]:\\|\\\\).*(?=')/s;

/** Turns paths on this machine into places in the sources of `skills`. */
export class Places {
  readonly #ids: Map<string, string>;
  readonly #roots: string[];

  /** Only a problem in one of the `concerned` is told with its skill. */
  constructor(skills: readonly Skill[], concerned = skills) {
    this.#ids = new Map(concerned.map(({ path, id }) => [path, id]));
    this.#roots = rootsOf(skills);
  }

  problemOf({ code, severity, message, path, line, column }: Diagnostic): Problem {
    const skill = this.#ids.get(path);
    const said = REWORDED[code]?.(skill) ?? this.inText(message);
    const place = OF_A_WHOLE_SOURCE.has(code) ? '' : this.#of(path);
    return { code, severity, message: said, place, line, column, skill };
  }

  inText(text: string): string {
    const unquoted = text.replace(QUOTED_PATH, (path) => this.#of(path));
    return this.#roots.reduce((rest, root) => (root === sep ? rest : rest.replaceAll(root, '')), unquoted);
  }

  #of(path: string): string {
    if (path.includes('://')) return '';
    if (!isAbsolute(path)) return path;
    const root = this.#roots.find((each) => (path + sep).startsWith(each));
    if (root) return path.slice(root.length).replaceAll(sep, '/');
    // No skill of this source has loaded, so there is no telling where the source begins.
    return isMainFile(basename(path)) ? `${basename(dirname(path))}/${basename(path)}` : basename(path);
  }
}
