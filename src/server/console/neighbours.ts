import { posix, sep } from 'node:path';
import { isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import type { SkillView } from '../../skills/api.ts';
import { listOf, perRevision } from '../catalog/kept.ts';

/** By a path such as `../tides/notes.md`: the skill that it leads into, and the path there. */
export type Neighbours = Record<string, { skill: string; file: string }>;

const slashed = (path: string): string => path.replaceAll(sep, '/');

/** A skill that is a lone Markdown file goes by that file. */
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
export function ownerOf(view: SkillView, path: string, origin?: string): { skill: Skill; file: string } | undefined {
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

/** Where paths from a skill's folder lead, among the skills of the view. */
export function neighboursOf(view: SkillView, from: Skill, paths: string[]): Neighbours {
  const found = paths.flatMap((path) => {
    const owner = ownerOf(view, posix.join(slashed(from.path), '..', path), from.origin);
    return owner ? [[path, { skill: owner.skill.id, file: owner.file }]] : [];
  });
  return Object.fromEntries(found);
}
