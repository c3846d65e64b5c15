import { packageFile } from '../../disk/package-file.ts';
import type { LocalServer } from '../../hosts/index.ts';

/** Names this Node and this installation by their paths: a host's `PATH` may hold neither, and nothing is fetched. */
export function skillwayCommand(): [node: string, script: string] {
  return [process.execPath, packageFile('dist/bin/skillway.js', "A host's entry")];
}

export function localServer(args: readonly string[], variables: readonly string[]): LocalServer {
  const [command, script] = skillwayCommand();
  return { command, args: [script, 'serve', ...args], variables: [...new Set(variables)] };
}
