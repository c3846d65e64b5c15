// Why a skill would not work the same from the library. Such a skill moves only when it is named.
import { basename, dirname, resolve } from 'node:path';
import { forbidsModels } from '../../format/policy-file.ts';
import { hosts } from '../../hosts/index.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { LocalFolder } from '../local-folder.ts';
import { exists } from '../relocate.ts';
import { isReadForPaths, pathsNamedAbove } from './named-paths.ts';
import type { PlacedSkill } from './placed-skills.ts';

/** Such as `.claude/skills/tides/`, with which a script is run. */
const PATH_IN_HOST_FOLDER = /\.[\w-]+(?:\/[\w-]+)?\/skills\/([\w.-]+)\//g;

/** The reason for each skill that stays. `destinationOf` gives the folder that a skill would have in the library. */
export function reasonsToStay(
  skills: readonly PlacedSkill[],
  destinationOf: (skill: PlacedSkill) => string,
): Map<PlacedSkill, string> {
  const reasons = new Map<PlacedSkill, string>();
  const keep = (skill: PlacedSkill, reason: string | undefined): void => {
    if (reason && !reasons.has(skill)) reasons.set(skill, reason);
  };
  const byFolder = new Map(skills.map((skill) => [skill.real, skill]));
  const holderOf = (path: string): PlacedSkill | undefined =>
    [...upwardsFrom(path)].map((each) => byFolder.get(each)).find(Boolean);
  const namedByPath = new Set<string>();
  /** Pairs of skills in which one names the other's files. They move together or not at all. */
  const pairs: [PlacedSkill, PlacedSkill][] = [];

  for (const skill of skills) {
    const local = new LocalFolder(skill.real);
    keep(skill, needOfHost(skill, local));
    const outer = holderOf(dirname(skill.real));
    if (outer) for (const each of [skill, outer]) keep(each, 'a link leads from one skill into another');
    for (const path of local
      .listed()
      .filter((each) => local.isReadable(each) && isReadForPaths(each, local.files.get(each)!.size))) {
      const text = local.read(path).toString();
      for (const [, name] of text.matchAll(PATH_IN_HOST_FOLDER)) namedByPath.add(name);
      // Moving a link does not move its target, so a linked skill's relative paths still work.
      for (const named of skill.path === skill.real ? pathsNamedAbove(text, path) : []) {
        const target = resolve(skill.real, named);
        const other = holderOf(target);
        if (other === skill || isWithin(target, skill.real) || !exists(target)) continue;
        const keepsPlace = other && isWithin(destinationOf(other), resolve(destinationOf(skill), named));
        if (other) pairs.push([skill, other]);
        if (!keepsPlace) keep(skill, `it names ${named}, which it would not find from the library`);
      }
    }
  }
  for (const skill of skills)
    if (namedByPath.has(basename(skill.path))) keep(skill, "its files are named by their path in a host's folder");
  for (let before = -1; before < reasons.size;) {
    before = reasons.size;
    for (const [first, second] of pairs) {
      if (reasons.has(second)) keep(first, `it uses files of ${basename(second.path)}, which stays`);
      if (reasons.has(first)) keep(second, `${basename(first.path)}, which stays, uses its files`);
    }
  }
  return reasons;
}

function needOfHost({ header }: PlacedSkill, local: LocalFolder): string | undefined {
  if (!header) return 'it does not load, so no search would find it';
  const policyFiles = hosts.flatMap((host) => host.policyFile?.value ?? []);
  if (header.manualOnly || policyFiles.some((path) => local.isReadable(path) && forbidsModels(local.read(path))))
    return 'only a person may start it';
  if (header.frontmatter.hooks) return 'it has hooks';
  return header.frontmatter.context === 'fork' ? 'it runs in a forked context' : undefined;
}
