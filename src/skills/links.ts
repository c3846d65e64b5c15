// Where a skill's relative links lead, among the skills of a view.
import { isAbsolute, posix, sep } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { resolveSkillUri } from '../catalog/uri.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from './api.ts';
import { listOf, perRevision } from './per-revision.ts';

export interface LinkTarget {
  skill: Skill;
  /** A POSIX path within that skill. */
  file: string;
}

const slashed = (path: string): string => path.replaceAll(sep, '/');

/** A skill that is a single Markdown file is identified by that file's path. */
const skillsByFolder = perRevision((view) => {
  const byFolder = new Map<string, Skill[]>();
  for (const skill of listOf(view)) {
    const path = slashed(skill.path);
    const folder = isMainFile(posix.basename(path)) ? posix.dirname(path) : path;
    byFolder.set(folder, [...(byFolder.get(folder) ?? []), skill]);
  }
  return byFolder;
});

/** The skill of the view that holds `path`, and the file's path in it. Remote sources can have the same paths. */
export function ownerOf(view: SkillView, path: string, origin?: string): LinkTarget | undefined {
  const target = slashed(path);
  for (const { index } of `${target}/`.matchAll(/\//g)) {
    const skill = skillsByFolder(view)
      .get(target.slice(0, index))
      ?.find((each) => !origin || each.origin === origin);
    const file = target.slice(index + 1);
    if (skill) return { skill, file: !file || isMainFile(file) ? MAIN_FILE : file };
  }
  return undefined;
}

/** Where a path leads from a skill's folder. It may leave that skill for another. */
export function followPath(view: SkillView, from: Skill, path: string): LinkTarget | undefined {
  const file = posix.normalize(path).replace(/^\.\/?$/, '');
  if (!/^\.\.(\/|$)/.test(file)) return { skill: from, file: file || MAIN_FILE };
  return ownerOf(view, posix.join(slashed(from.path), '..', file), from.origin);
}

/**
 * The skills that `../NAME` could mean, if that is in doubt, and otherwise none. A server lists each skill under its
 * id, which hides the folder that it shares with its siblings.
 */
export function doubtfulSiblings(view: SkillView, from: Skill, path: string): Skill[] {
  const [up, name] = posix.normalize(path).split('/');
  if (up !== '..' || isAbsolute(from.path) || !from.origin?.startsWith('http')) return [];
  const namesakes = listOf(view).filter(
    (skill) => skill.origin === from.origin && posix.basename(posix.dirname(skill.path)) === name,
  );
  const found = followPath(view, from, path)?.skill;
  const isCertain = found && (namesakes.length === 1 || posix.dirname(found.path) !== name);
  return isCertain ? [] : namesakes;
}

/** Follows a URI that a model has made of a link, such as `skill://tides/./notes.md#spring`. */
export async function followUri(view: SkillView, uri: string): Promise<LinkTarget | undefined> {
  const follow = (written: string): LinkTarget | undefined => {
    const start = resolveSkillUri(written, view);
    if (!start?.path) return undefined;
    const doubtful = doubtfulSiblings(view, start.skill, start.path);
    if (doubtful.length === 0) return followPath(view, start.skill, start.path);
    throw new SkillwayError('ambiguous-name', 'The server does not say which skill this link leads into.', {
      hint: `Read the file from the skill that fits: ${doubtful.map(({ uri }) => uri).join(', ')}.`,
    });
  };
  const whole = follow(uri);
  if (!uri.includes('#')) return whole;
  // A "#" can also be part of a file name, as in C#.md.
  const isFile = whole && (await view.bundle(whole.skill.id)).files.has(whole.file);
  return isFile ? whole : follow(uri.slice(0, uri.lastIndexOf('#')).replace(/\/$/, '/.'));
}
