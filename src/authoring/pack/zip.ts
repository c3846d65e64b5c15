import { type Zippable, zipSync } from 'fflate';
import { SkillwayError } from '../../errors.ts';

/** The earliest day that a zip can hold. A zip's times are local, so this gives the same bytes in every time zone. */
const NO_TIME = new Date(1980, 0, 1, 12);
const UNIX = 3;
const REGULAR_FILE = 0o100000;

export interface PackedFile {
  path: string;
  bytes: Uint8Array;
  executable?: boolean;
}

/** A zip that depends on nothing but its arguments. zlib's output differs between builds of Node, and fflate's does not. */
export function zipOf(files: readonly PackedFile[], folder = ''): Uint8Array {
  const members: Zippable = {};
  for (const { path, bytes, executable } of files) {
    // The library keeps the members in a plain object.
    if (path === '__proto__') throw new SkillwayError('unsafe-path', 'A file named __proto__ cannot be packed.');
    members[folder + path] = [bytes, { attrs: (REGULAR_FILE | (executable ? 0o755 : 0o644)) << 16 }];
  }
  // Its streaming writer sets a flag in one of a member's two headers only, and the `skills` CLI refuses that.
  return zipSync(members, { mtime: NO_TIME, os: UNIX });
}
