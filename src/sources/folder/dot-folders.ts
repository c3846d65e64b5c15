// Which dot-folders a walk enters. People also hide skills in them on purpose, so any other is passed over.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isToolFolder } from '../../catalog/exclusions.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { hostDotFolders } from '../../hosts/index.ts';

/** Groups by which a repository sorts what it offers, as in `skills/.curated`. */
const GROUP =
  /^\.(curated|experimental|system|official|community|contrib|stable|beta|preview|core|builtin|optional|featured|recommended)$/;
const PUT_AWAY = /trash|archive|backup|bak$|old$|disabled|deprecated|history|snapshot|versions|te?mp$|private|draft/i;

/** How far a folder that is passed over is searched, so that a large one does not slow the walk. */
const MOST_FOLDERS_SEARCHED = 100;

/** A host's own folder, or a group of skills. */
export function isEnteredWhole(name: string): boolean {
  return hostDotFolders.has(name) || GROUP.test(name);
}

/** Codex unpacks the skills that it ships among the user's. They work only with its own tools. */
export function holdsBuiltInSkills(name: string, folder: string): boolean {
  return name === '.system' && existsSync(join(folder, '.codex-system-skills.marker'));
}

/** Whether it may be another tool's folder, as `.pi` is, of which a walk enters `skills` alone. */
export function mayBeOfATool(name: string): boolean {
  return !PUT_AWAY.test(name);
}

/** The real path of some skill's main file in a folder, but for its subfolder `except`. */
export function someMainFileIn(top: string, except?: string): string | undefined {
  const folders = [top];
  for (const folder of folders) {
    for (const child of childrenIn(folder)) {
      const path = join(folder, child.name);
      if (!child.isDirectory() && isMainFile(child.name)) return path;
      const isSearched = child.isDirectory() && path !== except && !isToolFolder(child.name);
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
