// Which of the files that a server offers belong to a skill: the same ones as in a folder.
import { holdsCredentials } from '../catalog/credentials.ts';
import { isExcludedPath, VIRTUAL_ENVIRONMENT_MARK } from '../catalog/exclusions.ts';
import { IGNORE_FILE, isWithheldAmong } from '../catalog/ignore-rules.ts';
import { mainFileAmong } from '../catalog/layout.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { checkFileList, checkPath } from './safe-paths.ts';

const isNamed = (name: string, path: string): boolean => path === name || path.endsWith(`/${name}`);

/** Tells which of these paths are excluded by a name, or are in a virtual environment. */
export function isExcludedAmong(paths: readonly string[]): (path: string) => boolean {
  const mark = `/${VIRTUAL_ENVIRONMENT_MARK}`;
  const environments = new Set(paths.filter((path) => path.endsWith(mark)).map((path) => path.slice(0, -mark.length)));
  return (path) =>
    isExcludedPath(path) ||
    (environments.size > 0 && [...path.matchAll(/\//g)].some(({ index }) => environments.has(path.slice(0, index))));
}

/** Tells which of these files the `.gitignore` files among them name. */
export async function readIgnoreRules<File extends { path: string }>(
  files: readonly File[],
  read: (file: File) => Uint8Array | Promise<Uint8Array>,
): Promise<(path: string) => boolean> {
  const contents = new Map<string, Uint8Array>();
  for (const file of files) {
    if (!isNamed(IGNORE_FILE, file.path)) continue;
    const bytes = await read(file);
    checkFileSize(file.path, bytes.length, { maxBytes: limits.ignoreFileBytes });
    contents.set(file.path, bytes);
  }
  const isIgnored = isWithheldAmong(contents);
  return (path) => contents.size > 0 && path !== MAIN_FILE && isIgnored(path);
}

/** Drops what is excluded, and throws unless the rest is a skill that can be written anywhere. */
export function admitFiles<File extends { path: string; size: number }>(offered: readonly File[]): File[] {
  const paths = offered.map(({ path }) => path);
  paths.forEach(checkPath);
  const isExcluded = isExcludedAmong(paths);
  const files = offered.filter(({ path }) => !isExcluded(path));
  const main = mainFileAmong(paths);
  checkFileSize(MAIN_FILE, files.find(({ path }) => path === main)?.size ?? 0, { maxBytes: limits.mainFileBytes });
  checkFileList(files);
  if (!main) throw new SkillwayError('invalid-skill', `The skill has no ${MAIN_FILE} at its top.`);
  return files.map((file) => (file.path === main ? { ...file, path: MAIN_FILE } : file));
}

export function isPrivateKey({ path, bytes }: { path: string; bytes: Uint8Array }): boolean {
  return holdsCredentials(path, bytes.length, () => bytes);
}

/** MCP carries no file modes, so a script is known by its first line. */
export function isScript(bytes: Uint8Array): boolean {
  return /^#! ?\//.test(String.fromCharCode(...bytes.subarray(0, 4)));
}
