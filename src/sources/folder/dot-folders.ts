// Which dot-folders a walk enters. All others are skipped, because people also hide skills in dot-folders on purpose.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isToolFolder } from '../../catalog/exclusions.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { hostDotFolders } from '../../hosts/index.ts';

/** Groups by which a repository sorts what it offers, as in `skills/.curated`. */
const GROUP =
  /^\.(skills|curated|experimental|system|official|community|contrib|stable|beta|preview|core|builtin|optional|featured|recommended|labs|alpha|extras?|bundled|public|examples)$/;
const PUT_AWAY =
  /hidden|secret|internal|^\.(off|wip)$|trash|archive|backup|bak$|old$|disabled|deprecated|history|snapshot|versions|te?mp$|private|draft/i;

/**
 * How many folders of a skipped dot-folder are searched for a skill to warn about. A large one must not slow the walk.
 */
const MOST_FOLDERS_SEARCHED = 100;

/** A host's own folder, or a group of skills. */
export function isEnteredWhole(name: string): boolean {
  return hostDotFolders.has(name) || GROUP.test(name);
}

/** Codex unpacks the skills that it ships among the user's. They work only with its own tools. */
export function holdsBuiltInSkills(name: string, folder: string): boolean {
  return name === '.system' && existsSync(join(folder, '.codex-system-skills.marker'));
}

/** Where a dot-folder keeps skills if it is another tool's, as `.pi` is. A walk enters nothing else in it. */
export function skillFoldersOfTool(name: string): string[][] {
  return PUT_AWAY.test(name) ? [] : [['skills'], ['agent', 'skills'], ['assistant', 'skills']];
}

/** The real path of some skill's main file in a folder, but for its subfolders `except`. */
export function someMainFileIn(top: string, except: string[]): string | undefined {
  const folders = [top];
  for (const folder of folders) {
    for (const child of childrenIn(folder)) {
      const path = join(folder, child.name);
      if (!child.isDirectory() && isMainFile(child.name)) return path;
      const isSearched = child.isDirectory() && !except.includes(path) && !isToolFolder(child.name);
      if (isSearched && folders.length < MOST_FOLDERS_SEARCHED) folders.push(path);
    }
  }
  return undefined;
}

function childrenIn(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
