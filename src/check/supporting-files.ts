import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { decode } from '../format/decode.ts';
import type { Observation } from './finding.ts';
import { readSmall, SMALL_FILE_BYTES } from './plain-folder.ts';
import { type FoundSkill, fromDiagnostic } from './scan-all.ts';
import { settingsFiles } from './settings-files.ts';

export interface Listed {
  paths: string[];
  /** What is wrong with the files as such, whatever they hold. */
  observations: Observation[];
}

/** Takes a supporting file that is small and is text. */
type Inspect = (path: string, text: string) => void;

const BINARY = /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|docx|xlsx|pptx|ttf|otf|woff2?|mp[34]|wav|bin)$/i;

/** Goes through a skill's files as its source lists them. Throws `skill-too-large`. */
export async function inspectFiles({ source, entry, path }: FoundSkill, inspect: Inspect): Promise<Listed> {
  const { files, diagnostics } = await source.files(entry);
  for (const file of files) {
    if (file.path === MAIN_FILE || file.size > SMALL_FILE_BYTES || BINARY.test(file.path)) continue;
    inspect(file.path, decode((await source.read(entry, file.path)).bytes) ?? '');
  }
  const paths = files.map((file) => file.path);
  const settings = entry.file && isMainFile(basename(path)) ? settingsFiles(path, paths) : [];
  return { paths, observations: [...diagnostics.map(fromDiagnostic), ...settings] };
}

/** The same for the `paths` of a plain folder, straight from the disk. */
export async function inspectPlainFiles(skill: FoundSkill, paths: string[], inspect: Inspect): Promise<Listed> {
  const root = dirname(skill.path);
  let areSmall = true;
  for (const path of paths) {
    if (path === MAIN_FILE) continue;
    const file = `${root}/${path}`;
    const bytes = BINARY.test(path) ? undefined : readSmall(file);
    if (bytes) inspect(path, decode(bytes) ?? '');
    else areSmall &&= statSync(file).size <= SMALL_FILE_BYTES;
  }
  // The source holds a skill to its limits.
  if (!areSmall) await skill.source.files(skill.entry);
  return { paths, observations: [] };
}
