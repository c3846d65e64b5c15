import { type Dirent, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { isToolFolder } from '../../catalog/exclusions.ts';
import { mainFileAmong } from '../../catalog/layout.ts';
import { ifPossible } from '../../disk/salvage.ts';
import { type Reading, readSkill } from '../../format/read-skill.ts';
import { hostPath, hosts, sharedSkillFolder } from '../../hosts/index.ts';
import { limits } from '../../limits.ts';
import { statOf } from '../../sources/folder/stamp.ts';
import { type Place, realPathOf } from '../place.ts';

/** A skill's folder as it stands on disk, whoever put it there. */
export interface PlacedSkill {
  /** The real folder of skills that it was found in. */
  root: string;
  /** In `root`. It is the first of `links` if the folder itself is somewhere else. */
  path: string;
  real: string;
  /** The links to it, in any of the roots. */
  links: string[];
  header: Reading['header'];
}

/** The real paths of all folders that hosts read in this place, the shared one first. */
export function hostFoldersOf({ root, isUser }: Place): string[] {
  const folders = hosts.flatMap((host) => (isUser ? host.userFolders : host.projectFolders).value);
  return [...new Set([sharedSkillFolder, ...folders].map((folder) => realPathOf(hostPath(folder, root))))];
}

/** Unlike a catalog's walk, this records every link, and does not follow a link to a folder of several skills. */
export function findPlacedSkills(roots: readonly string[]): PlacedSkill[] {
  const skills = new Map<string, PlacedSkill>();
  function visit(root: string, path: string, isLink: boolean, depth: number): void {
    if (!statOf(path)?.isDirectory() || depth > limits.folderDepth) return;
    const target = isLink ? skills.get(realpathSync.native(path)) : undefined;
    if (target) return void target.links.push(path);
    let children: Dirent[] = [];
    ifPossible(() => (children = readdirSync(path, { withFileTypes: true })));
    const main = path === root ? undefined : mainFileAmong(children.map(({ name }) => name));
    if (main) {
      const real = realpathSync.native(path);
      const skill = skills.get(real) ?? { root, path, real, links: [], header: headerOf(join(path, main)) };
      if (isLink) skill.links.push(path);
      skills.set(real, isLink ? skill : { ...skill, root, path });
    } else if (!isLink) {
      for (const child of children.filter(({ name }) => !isToolFolder(name) && (depth > 1 || name[0] !== '.')))
        visit(root, path + sep + child.name, child.isSymbolicLink(), depth + 1);
    }
  }
  for (const root of roots) visit(root, root, false, 0);
  return [...skills.values()];
}

function headerOf(mainFile: string): Reading['header'] {
  const stats = statOf(mainFile);
  if (!stats?.isFile() || stats.size > limits.mainFileBytes) return undefined;
  let header: Reading['header'];
  ifPossible(() => (header = readSkill(readFileSync(mainFile), { folder: basename(dirname(mainFile)) }).header));
  return header;
}
