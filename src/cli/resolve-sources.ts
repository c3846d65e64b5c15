import { isLibraryFolder } from '../catalog/usual-folders.ts';
import { defaultSources, userSources } from '../skills/sources.ts';

export interface SourceOptions {
  from?: string[];
  user?: boolean;
  cache?: boolean;
  /** For a command that works on the project's own skills, and so not on a library or what `connect --from` named. */
  ownOnly?: boolean;
}

/** The sources that were given, or else the usual ones. */
export function resolveSources(given: readonly string[] = [], { user, ownOnly }: SourceOptions = {}): string[] {
  const usual = [...(given.length > 0 ? [] : defaultSources()), ...(user ? userSources() : [])];
  return [...given, ...usual.filter((folder) => !(ownOnly && isLibraryFolder(folder)))];
}
