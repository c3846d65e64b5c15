// A skill at the root of a source has the source's other skills in its folder. Some hosts would list those twice.
import { posix } from 'node:path';
import type { Bundle } from './bundle.ts';
import { isMainFile } from './layout.ts';
import { MAIN_FILE } from './source.ts';

/** A root skill's files, but for those of the skills at `locations`. */
export function withoutSkillsAt<File>(bundle: Bundle<File>, locations: string[]): Bundle<File> {
  const homes = new Set(locations.filter((each) => !isMainFile(each)).map(homeOf));
  const isTheirs = (path: string): boolean =>
    [...`${path}/`.matchAll(/\//g)].some(({ index }) => homes.has(path.slice(0, index)));
  return { ...bundle, files: new Map([...bundle.files].filter(([path]) => !isTheirs(path))) };
}

/** The same, but a folder such as `skills/` stays whole if the root skill's instructions lead into it. */
export async function withoutUnnamedSkills<File>(bundle: Bundle<File>, locations: string[]): Promise<Bundle<File>> {
  const text = new TextDecoder().decode(await bundle.read(MAIN_FILE));
  const named = new Set(Array.from(text.matchAll(/(?<![\w~-]\/|[\w.-])([\w.-]+)\//g), ([, folder]) => folder));
  const unnamed = locations.filter((location) => !named.has(location.split('/')[0]));
  return withoutSkillsAt(bundle, unnamed);
}

/** A skill's folder, or its lone file. */
function homeOf(location: string): string {
  return isMainFile(posix.basename(location)) ? posix.dirname(location) : location;
}
