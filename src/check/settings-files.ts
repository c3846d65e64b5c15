import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isExcludedName } from '../catalog/exclusions.ts';
import { IGNORE_FILE, isIgnoredAmong } from '../catalog/ignore-rules.ts';
import type { Observation } from './finding.ts';

const CREDENTIALS = /^(?:\.env|[._]netrc|\.git-credentials)/i;
const TEMPLATE = /\.(?:sample|template|dist)$/i;

/**
 * Files such as `.env`, beside any of the skill's `paths`. No source lists them, so the disk is asked:
 * git and other installers copy them unless the skill's `.gitignore` names them.
 */
export function settingsFiles(mainFile: string, paths: readonly string[]): Observation[] {
  const root = dirname(mainFile);
  const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);
  const found = [...new Set(paths.map(folderOf))].flatMap((folder) =>
    readdirSync(join(root, folder), { withFileTypes: true })
      .filter(({ name }) => CREDENTIALS.test(name) && isExcludedName(name, 'file') && !TEMPLATE.test(name))
      .filter((child) => !child.isDirectory())
      .map(({ name }) => folder + name),
  );
  if (found.length === 0) return [];
  const ignoreFiles = paths.filter((path) => posix.basename(path) === IGNORE_FILE);
  const isIgnored = isIgnoredAmong(new Map(ignoreFiles.map((path) => [path, readFileSync(join(root, path))])));
  return found
    .filter((path) => !isIgnored(path))
    .map((path) => ({
      code: 'secret',
      path: join(root, path),
      message: 'A file of this name holds credentials, and goes wherever the folder is copied.',
      hint: "Move it out of the skill, or name it in the skill's .gitignore.",
    }));
}
