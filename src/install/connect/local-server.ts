import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { LocalServer } from '../../hosts/index.ts';

/** Names this Node and this installation by their paths: a host's `PATH` may hold neither, and nothing is fetched. */
export function localServer(sources: readonly string[], variables: readonly string[]): LocalServer {
  const root = dirname(createRequire(import.meta.url).resolve('#manifest'));
  const args = [join(root, 'dist/bin/skillway.js'), 'serve', ...sources];
  return { command: process.execPath, args, variables: [...new Set(variables)] };
}
