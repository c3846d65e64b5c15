import { type Dirent, readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { sep } from 'node:path';
import { statOf } from './stamp.ts';

/** A file or folder: as the user would name it, where it really is, and where it stands in the source. */
export interface SourcePath {
  path: string;
  real: string;
  location: string;
  depth: number;
}

// Joins the paths by hand, to avoid the cost of normalizing them in `path.join`.
export function childOf({ path, real, location, depth }: SourcePath, name: string): SourcePath {
  const under = (folder: string): string => (folder.endsWith(sep) ? folder + name : folder + sep + name);
  const childPath = under(path);
  return {
    path: childPath,
    real: real === path ? childPath : under(real),
    location: location ? `${location}/${name}` : name,
    depth,
  };
}

/** The size of a folder of some thousand names. */
const LARGE_FOLDER_BYTES = 64 * 1024;

/** A large folder is read asynchronously. For any other, the trip to the thread pool costs more than the read. */
export async function childrenOf(folder: string): Promise<Dirent[]> {
  const isLarge = (statOf(folder)?.size ?? 0) > LARGE_FOLDER_BYTES;
  return (isLarge ? readdir : readdirSync)(folder, { withFileTypes: true });
}
