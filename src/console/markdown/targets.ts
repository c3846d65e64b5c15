import type { Token } from 'markdown-it';
import { useMemo } from 'preact/hooks';
import type { Neighbours } from '../../server/console/neighbours.ts';
import { skillPath } from '../state/api.ts';
import type { FileEntry } from '../state/replies.ts';
import { route, skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';

const MAIN_FILE = 'SKILL.md';
/** The longest query string for the request that asks which paths lead to other skills. */
const LONGEST_QUERY = 6000;
/** How a skill's text names its own folder. */
const OWN_FOLDER = /^(?:\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})\//;

/** The file that a text comes from, and the other files of its skill. */
export interface LinkBase {
  skill: string;
  path: string;
  files?: FileEntry[];
}

/** Where the relative addresses of one text lead. */
export interface LinkTargets {
  skill: string;
  fileAt(address: string): FileEntry | undefined;
  /** A link to a section, a file or folder of the skill, or another skill. */
  linkTo(address: string): string | undefined;
}

export function useLinkTargets(tokens: Token[], home: LinkBase): LinkTargets {
  const outside = useMemo(() => queryOfOutsidePaths(tokens, home), [tokens]);
  const neighbours = useReply<Neighbours>(
    outside ? `console/${skillPath(home.skill)}/neighbours?${outside}` : undefined,
  );
  // Each link keeps the list beside the skill as it is.
  return useMemo(
    () => targetsOf(home, neighbours.data ?? {}),
    [home.files, neighbours.data, skillLink(route.value.skill)],
  );
}

function targetsOf(home: LinkBase, neighbours: Neighbours): LinkTargets {
  const files = new Map(home.files?.map((file) => [file.path.normalize(), file]));
  const folders = new Map<string, string>();
  for (const { path } of files.values())
    for (const { index } of path.matchAll(/\//g)) folders.set(path.slice(0, index).normalize(), path.slice(0, index));

  function linkTo(address: string): string | undefined {
    const section = decoded(/#(.*)/s.exec(address)?.[1] ?? '');
    const link = (skill: string, file: string): string =>
      skillLink(skill, { file: file === MAIN_FILE ? undefined : file, section });
    for (const path of address.startsWith('#') ? [home.path] : pathsOf(address, home)) {
      const own = path === home.path ? path : (files.get(path)?.path ?? folders.get(path));
      if (own) return link(home.skill, own);
      if (Object.hasOwn(neighbours, path)) return link(neighbours[path].skill, neighbours[path].file);
    }
    return undefined;
  }
  const fileAt = (address: string) => pathsOf(address, home).flatMap((path) => files.get(path) ?? [])[0];
  return { skill: home.skill, fileAt, linkTo };
}

/** What an address may mean, from the skill's folder. Authors write paths from the file's folder and from the skill's. */
function pathsOf(address: string, home: LinkBase): string[] {
  const written = decoded(address.replace(/[#?].*/s, '')).replace(OWN_FOLDER, '');
  if (written.startsWith('/')) return [];
  return [home.path.split('/').slice(0, -1), []].map((steps: string[]) => {
    for (const step of written.split('/')) {
      if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
      else if (step !== '.' && step !== '') steps.push(step);
    }
    return steps.join('/').normalize();
  });
}

function queryOfOutsidePaths(tokens: Token[], home: LinkBase): string {
  const addresses = tokens
    .flatMap(({ children }) => children ?? [])
    .map((token) => String(token.type === 'code_inline' ? token.content : (token.attrGet('href') ?? '')));
  const paths = addresses.flatMap((address) => (address.includes('..') ? pathsOf(address, home) : []));
  const fields = [...new Set(paths)].flatMap((path) =>
    path.startsWith('../') ? String(new URLSearchParams({ path })) : [],
  );
  let room = LONGEST_QUERY;
  return fields.filter((field) => (room -= field.length + 1) >= 0).join('&');
}

/** The parser percent-encodes every address. One whose escapes are not UTF-8 stays as it is. */
function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}
