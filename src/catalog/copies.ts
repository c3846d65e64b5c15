// Repositories hold one skill many times: built for each host, or copied into a plugin.
import { digestOf, withDigests } from './digest.ts';
import { isMainFile, sortedByPath } from './layout.ts';
import type { Entry, Source } from './source.ts';

const HOST =
  'amp|antigravity|claude([-_]code)?|cline|codex|(github-)?copilot|cursor|factory|gemini([-_]cli)?|goose|hermes|kilo(code)?|kiro|openclaw|opencode|pi|qoder|qwen|roo|trae|windsurf';
/** A host's name as a word in a path, as in `plugins/kit-codex`. */
const HOST_WORD = new RegExp(`(?<=^|[/_-])(${HOST})(?=$|[/_-])`, 'gi');
/** A folder named for a host, such as `cursor`, `claude-code-plugin` or `skills-codex`, or for a build. */
const BUILD = new RegExp(`^((skills|plugins?|for)[-_])?(${HOST}|agents|dist|build|out)([-_](skills|plugin))?$`, 'i');
/** Folders whose skills are translations, samples or earlier versions of others. */
const SECONDARY = /^(docs?|i18n|locales|translations|examples?|templates?|archived?|deprecated|legacy)$/i;
/** Folders that hold a build for each host. */
const BUILDS = /^(dist|build|out|providers|platforms|hosts|harness(es)?|targets|adapters|integrations|variants)$/i;
/** Folders whose children are named for a subject, so that `plugins/codex` is about Codex and `skills/test` about testing. */
const SUBJECTS = /^(skills?|plugins?)$/i;
const SOURCES = /^(src|source)$/i;
const FIXTURES = /^(_*((test[-_]?)?fixtures?|test[-_]?data)_*|__mocks__)$/i;
const TESTS = /^_*(tests?([-_]skills)?|e2e)_*$/i;

/** What the folders above a skill say of it. */
function placeOf({ location }: Pick<Entry, 'location'>) {
  const folders = location.split('/').slice(0, -1);
  const above = folders.slice(0, -1);
  const isSubject = (at: number): boolean =>
    above.slice(0, at).includes('skills') || SUBJECTS.test(above[at - 1] ?? '');
  // A dot-folder under `skills` is a group, such as `.curated`.
  const isHosts = (name: string, at: number): boolean =>
    name.startsWith('.') && above.slice(at + 1, at + 3).some((below) => /^skills?$/.test(below));
  const isBuild = (name: string, at: number): boolean =>
    BUILD.test(name) &&
    !isSubject(at) &&
    (/skills/.test(`${name}/${above[at + 1]}`) || BUILDS.test(above[at - 1] ?? ''));
  const isNeutral = (name: string, at: number): boolean =>
    isHosts(name, at) || [BUILD, BUILDS, SUBJECTS, SOURCES].some((kind) => kind.test(name));
  return {
    isInHostFolder: above.some(isHosts),
    isInBuild: above.some(isBuild),
    /** It is built for a host, or is about one. */
    isNamedForHost: folders.some((name) => BUILD.test(name)),
    hostWords: folders.join('/').toLowerCase().match(HOST_WORD)?.join() ?? '',
    isSecondary: above.some((name) => SECONDARY.test(name)),
    isFixture: above.some((name, at) => FIXTURES.test(name) || (TESTS.test(name) && !isSubject(at))),
    topic: above.filter((name, at) => !isNeutral(name, at)).join('/'),
  };
}

/** Whether a skill is meant only for people who work on its repository. */
export function isInternal({ metadata }: { metadata: Record<string, unknown> }): boolean {
  return /^true$/i.test(String(metadata.internal));
}

/** Whether a skill lies among a repository's test data. */
export function isFixture(entry: Pick<Entry, 'location'>): boolean {
  return placeOf(entry).isFixture;
}

/** Among skills that share a name, the one that the author maintains has the lowest distance. */
export function distanceFromOriginal(entry: Entry): number {
  if (isMainFile(entry.location)) return -1;
  const place = placeOf(entry);
  if (place.isFixture) return 4;
  if (place.isNamedForHost || place.hostWords) return 3;
  return place.isInHostFolder ? 2 : Number(place.isSecondary);
}

export interface Namesake {
  entry: Entry;
  description: string;
  /** Equal for skills whose files are equal. Absent or undefined if that cannot be determined. */
  fingerprint?: () => Promise<string | undefined>;
}

/**
 * Finds the copies among the skills of one name in one source. Pass the skills in the order of their claim to the name.
 */
export class CopyFinder<Skill extends Namesake> {
  /** By what a later skill must have in common with it. */
  readonly #originals = new Map<string, Skill>();
  /** Files are compared only once a second skill has the same description and size. */
  readonly #uncompared = new Map<string, Skill | undefined>();

  async originalOf(skill: Skill): Promise<Skill | undefined> {
    const { topic, isInHostFolder, isInBuild, isNamedForHost, hostWords } = placeOf(skill.entry);
    const [samePlace, sameText, sameBoth, sameFolderToo] = [
      `place ${topic}`,
      `text ${skill.description}`,
      `both ${topic}\0${skill.description}`,
      `folder ${topic}\0${skill.entry.location.split('/').slice(-2).join('/')}\0${skill.description}`,
    ];
    const alike = this.#originals.get(sameText);
    const isRoot = isMainFile(skill.entry.location);
    // Two packages of a monorepo each have their own `.claude/skills/deploy`, and `cursor/setup` may be about Cursor.
    const signs = [
      (isInHostFolder || isInBuild || isRoot) && samePlace,
      isInHostFolder && !topic && sameText,
      isNamedForHost && sameBoth,
      hostWords && alike && placeOf(alike.entry).hostWords !== hostWords && sameText,
      sameFolderToo,
      // A repository that is one skill often repeats it where installers look.
      topic ? `root ${skill.description}` : 'root',
    ];
    const built = signs.map((sign) => sign && this.#originals.get(sign)).find(Boolean);
    const original = built || (await this.#withSameFiles(skill));
    for (const sign of [samePlace, sameText, sameBoth, sameFolderToo]) this.#note(sign, original ?? skill);
    if (isRoot) for (const sign of ['root', `root ${skill.description}`]) this.#note(sign, skill);
    return original;
  }

  async #withSameFiles(skill: Skill): Promise<Skill | undefined> {
    const likeness = `${skill.entry.size} ${skill.description}`;
    if (!this.#uncompared.has(likeness)) return void this.#uncompared.set(likeness, skill);
    const first = this.#uncompared.get(likeness);
    this.#uncompared.set(likeness, undefined);
    if (first) this.#note(await first.fingerprint?.(), first);
    const fingerprint = await skill.fingerprint?.();
    const original = fingerprint === undefined ? undefined : this.#originals.get(fingerprint);
    this.#note(fingerprint, skill);
    return original;
  }

  #note(sign: string | undefined, skill: Skill): void {
    if (sign && !this.#originals.has(sign)) this.#originals.set(sign, skill);
  }
}

/** A digest over all of a skill's files. None for a server's skill, which would have to be downloaded. */
export async function fingerprintOf(source: Source, entry: Entry): Promise<string | undefined> {
  if (source.origin && !entry.file) return undefined;
  try {
    const files = await withDigests(sortedByPath((await source.files(entry)).files, ({ path }) => path));
    return digestOf(files.map(({ path, digest }) => digest + path).join('\0'));
  } catch {
    // Whoever reads the skill is told why it cannot be read.
    return undefined;
  }
}
