import { existsSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { isLoneFile } from '../catalog/layout.ts';
import type { Source } from '../catalog/source.ts';
import { isWithin } from '../paths.ts';

/** Whether a file or folder exists at a POSIX path relative to a skill's folder. Undefined if that cannot be known. */
export type Neighbourhood = (path: string) => boolean | undefined;

/** What is around a main file on this machine. Around a download, nothing but the download counts. */
export function neighbourhoodOf(mainFile: string, download?: Source['download']): Neighbourhood {
  return (path) => {
    // Inside the skill's own folder, trust the list of files and not the disk, which may ignore letter case.
    if (!path.startsWith('..') && !isLoneFile(basename(mainFile))) return false;
    const place = join(mainFile, '..', path);
    if (!download) return existsSync(place);
    if (!isWithin(download.top, place)) return false;
    return (
      place === download.top || download.has(relative(download.top, place).replaceAll(sep, '/')) || existsSync(place)
    );
  };
}
