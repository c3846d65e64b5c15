import { posix } from 'node:path';
import type { Bundle } from '../catalog/bundle.ts';
import { namedIn } from '../catalog/withheld.ts';
import { locator } from '../format/fault.ts';
import { type CodePath, codePaths, lineAround } from '../format/markdown/code-paths.ts';
import { relativeLinks } from '../format/markdown/links.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Observation } from './finding.ts';
import type { Neighbourhood } from './neighbourhood.ts';

/** A path in code is taken for the skill's own if it starts with a folder that the skill has, or with one of these. */
const USUAL_FOLDERS = ['references', 'reference', 'scripts', '..'];
/** Projects have these folders too, so a path that starts with one may not mean the skill's own. */
const PROJECT_FOLDER = /^(?:\..*|src|lib|app|docs?|tests?|config|data|bin|public|outputs?|agents|skills)$/;
/** A plugin's root, or the repository's, is at most this far above a skill. */
const UPWARDS = ['../', '../../', '../../../', '../../../../'];

/** `[text](url)` and `[text]({path})` are blanks for the model to fill in. A file has an ending or a folder. */
const isBlank = (path: string): boolean => BLANK.test(path) || !/\.\w|\//.test(path);
const BLANK =
  /[{}<>$*…[\]]|\.{3}|^www\.|(?:^|\/)(?:path\/to\/|(?:your|my)[-_]|(?:foo|bar|x|(?:file|script)(?:[-_]?name)?|name|url|link)\.\w+$)|YYYY|NNN|xxx/;
/** Words that make a path later in the sentence an example, a file that is yet to be made, or someone else's. */
const NOT_OURS_BEFORE =
  /\b(?:e\.g\.|such as|for (?:example|instance)|examples?:|like|its|pending|planned|todo|(?:creat|captur|record|append|generat|writ|sav|stor|produc|add|plac|mov|renam|put)(?:e|es|ed|s|ing)?|written|outputs?|(?:your|user's|the|target) (?:project|repo|repository|app))(?![\w-])/i;
const NOT_OURS_AFTER =
  /^[^.|]{0,60}\b(?:(?:if|when) (?:it )?(?:exists|present|available)|exists|optional|(?:is|are|be) (?:created|generated|written)|in (?:your|the) (?:project|repo))/i;
const SENTENCE_BREAK = /(?<!e\.g)[.!?]\s|\||\n[ \t]*(?:[-*>#\r\n]|\d+\.|```.*|$|(?=python|node|bash|uv |\.\/))/;
/** A skill that teaches how to write skills shows the files of other skills. */
const ABOUT_SKILLS = /(?:^|-)(?:skills?|plugins?)(?:-|$)/;

/** Finds the links and paths in the body that lead to no file, either in the skill or near it. */
export function missingFiles(reading: Reading, bundle: Bundle<unknown>, isAround: Neighbourhood): Observation[] {
  const { text, body, header } = reading;
  const files = Array.from(bundle.files.keys(), (path) => path.normalize());
  let known: Set<string> | undefined;
  const has = (path: string): boolean => (known ??= new Set(files.flatMap(withFolders))).has(plain(path));
  const lacks = (typed: string): boolean => {
    if (has(typed) || isBlank(typed) || plain(typed) === '.') return false;
    // A file that is withheld is reported by another rule.
    return !(namedIn(typed, bundle.withheld).length > 0 && body.includes(typed));
  };
  const isOurs = (offset: number, path: string): boolean =>
    !NOT_OURS_BEFORE.test(sentenceBefore(body, offset)) &&
    !NOT_OURS_AFTER.test(lineAround(body, offset + path.length)[1]);
  const above = new Map<string, string[]>();
  /**
   * Authors also write paths relative to the root of their plugin or repository, or to the folder of all their skills.
   */
  const isAbove = (path: string): boolean => {
    const [first] = path.split('/');
    if (!above.has(first))
      above.set(
        first,
        UPWARDS.filter((up) => isAround(up + first)),
      );
    return above.get(first)!.some((up) => isAround(up + path));
  };

  let hasScripts: boolean | undefined;
  const isDead = ({ path, base, isRun, offset }: CodePath): boolean => {
    const [first] = path.split('/');
    if (base === 'plugin')
      return isAround('../..') === true && !isAbove(path) && isOurs(offset, path) && !isAboutSkills;
    if (first === '..') {
      const isOfASkill = base || /\/(?:SKILL\.md$|references?\/)/.test(path);
      return Boolean(isOfASkill) && isAround(plain(path)) === false && isOurs(offset, path) && !isAboutSkills;
    }
    if (isAboutSkills) return false;
    if (base) return isOurs(offset, path);
    if (!has(first) && !(first === 'scripts' ? isRun && (hasScripts ??= claimsScripts(body)) : path.endsWith('.md')))
      return false;
    return (
      isOurs(offset, path) &&
      !files.some((file) => file.endsWith(`/${path}`)) &&
      !isAbove(path) &&
      !isOfASibling(path, offset)
    );
  };
  /** As in "see `references/x.md` of the moon skill". */
  const isOfASibling = (path: string, offset: number): boolean => {
    const sentence = sentenceBefore(body, offset) + lineAround(body, offset)[1];
    if (/(?<!\bthis|\bthe) skill\b/i.test(sentence)) return true;
    const names = sentence.match(/(?<=[`*:[/])[a-z\d-]+(?=[`*\]]|\/`)/g) ?? [];
    return names.some((name) => isAround(`../${name}/${path}`));
  };
  const isAboutSkills = ABOUT_SKILLS.test(header?.name ?? '');

  const ownFolders = files
    .flatMap((file) => /^[^/]+(?=\/)/.exec(file) ?? [])
    .filter((name) => !PROJECT_FOLDER.test(name));
  const named = codePaths(body, new Set([...USUAL_FOLDERS, ...ownFolders]), lacks).filter(isDead);
  const links = relativeLinks(body, (path) => lacks(path) && isDeadLink(plain(path), isAround));
  if (links.length + named.length === 0) return [];

  const byName = new Map(files.map((path) => [nameOf(path), path]));
  // A link's text is often its path in backticks.
  const mentions = [
    ...named.toReversed().map(({ path, offset }) => ({ path, offset, subject: `The path "${path}"` })),
    ...links.toReversed().map(({ path, offset }) => ({ path, offset, subject: `The link to "${path}"` })),
  ];
  const locate = locator(text);
  return [...new Map(mentions.map((mention) => [mention.path, mention])).values()]
    .sort((a, b) => a.offset - b.offset)
    .map(({ path, offset, subject }) => ({
      code: 'missing-file',
      message: `${subject} leads to no file of the skill.`,
      hint: hintFor(path, byName.get(nameOf(path))),
      ...locate(text.length - body.length + offset),
    }));
}

/** The start of the sentence or table cell that an offset is in. A wrapped line goes on, unless it is a command. */
function sentenceBefore(body: string, offset: number): string {
  return body
    .slice(Math.max(0, offset - 200), offset)
    .split(SENTENCE_BREAK)
    .at(-1)!;
}

/** A link may lead to a neighbour. A path within the folder can be one too, where the skill is a lone file. */
function isDeadLink(path: string, isAround: Neighbourhood): boolean {
  return path.startsWith('..') ? isAround(path) === false : !isAround(path);
}

/** Without a `scripts` folder, only such words tell the skill's scripts from those of the user's project. */
const claimsScripts = (body: string): boolean =>
  /\b(?:bundled|included|helper|provided|skill's) scripts?\b|^#+ .{0,20}\bscripts\b/im.test(body);

const plain = (path: string): string =>
  /[^ -~]|\.\/|\/[./]|\/$|^$/.test(path) ? posix.normalize(path).normalize().replace(/\/$/, '') : path;
const nameOf = (path: string): string => path.split(/[\\/]/).at(-1)!.toLowerCase();
const withFolders = (path: string): string[] =>
  path.split('/').map((_, depth, steps) => steps.slice(0, depth + 1).join('/'));

function hintFor(path: string, near?: string): string {
  return near && !path.startsWith('..') ? `Did you mean "${near}"?` : 'Add the file, or correct the path.';
}
