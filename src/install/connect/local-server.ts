import type { LocalServer } from '../../hosts/index.ts';
import { packageFile } from '../../disk/package-file.ts';

/** Names this Node and this installation by their paths: a host's `PATH` may hold neither, and nothing is fetched. */
export function localServer(sources: readonly string[], variables: readonly string[]): LocalServer {
  const args = [packageFile('dist/bin/skillway.js', "A host's entry"), 'serve', ...sources];
  return { command: process.execPath, args, variables: [...new Set(variables)] };
}
