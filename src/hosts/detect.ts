import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { hostPath } from './folders.ts';
import type { Host } from './host.ts';

/** Whether the host's program is on `PATH`, or its files are in the project or the home folder. Runs nothing. */
export function isInUse({ signs }: Host): boolean {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const programs = signs.programs.flatMap((program) => suffixes.map((suffix) => program + suffix));
  return (
    signs.paths.some((path) => existsSync(hostPath(path))) ||
    programs.some((program) => folders.some((folder) => existsSync(join(folder, program))))
  );
}
