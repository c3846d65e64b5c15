import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { explain, SkillwayError } from '../errors.ts';
import { upwardsFrom } from '../paths.ts';
import { statOf } from '../sources/folder/stamp.ts';
import type { Class } from './declaration.ts';

/** Whether a source of `serve` is a program. A folder or a repository can be called `three.js` too. */
export function isModule(source: string): boolean {
  const stats = statOf(source);
  return /\.[cm]?[jt]sx?$/.test(source) && (stats ? stats.isFile() : !source.includes(':'));
}

/** Runs a TypeScript or JavaScript module, of either module system, and gives the `@FrontMcp` class that it exports. */
export async function loadServer(path: string): Promise<Class> {
  const file = resolve(path);
  if (!existsSync(file)) throw new SkillwayError('source-not-found', `There is no file ${path}.`);
  const exported = await run(file).catch((cause: unknown) => {
    const position =
      String(Object(cause).stack)
        .split(file)[1]
        ?.match(/^:\d+:\d+/) ?? '';
    const lacksLibrary = /^Cannot find (module|package) 'skillway['/]/.test(Object(cause).message);
    const reason = lacksLibrary ? 'It imports skillway, which is not installed in its project.' : explain(cause);
    throw new SkillwayError('server-not-loaded', `${path}${String(position)} could not be loaded. ${reason}`, {
      cause,
      hint: lacksLibrary ? 'Install the tarball there too: a global install gives only the command.' : undefined,
    });
  });
  const { declarationOf } = await import('./declaration.ts');
  // Node gives the whole of a CommonJS module as its default export.
  const candidates = [exported.default?.default, exported.default];
  const isServer = (value: unknown): value is Class => declarationOf(value, 'server') !== undefined;
  const named = new Set([...Object.values(exported), ...Object.values(exported.default ?? {})].filter(isServer));
  const Server = candidates.find(isServer) ?? (named.size === 1 ? [...named][0] : undefined);
  if (Server) return Server;
  const message = `${path} exports ${named.size === 0 ? 'no class' : 'several classes'} with @FrontMcp.`;
  throw new SkillwayError('server-not-found', message, { hint: 'Make the one to serve its default export.' });
}

async function run(file: string): Promise<Record<string, any>> {
  // A host starts the command in any folder, and tsx would take its decorator flavour and paths from there.
  const tsconfig = [...upwardsFrom(dirname(file))].map((folder) => join(folder, 'tsconfig.json')).find(existsSync);
  if (tsconfig) process.env.TSX_TSCONFIG_PATH ??= tsconfig;
  (await import('tsx/cjs/api')).register();
  (await import('tsx/esm/api')).register();
  return import(pathToFileURL(file).href);
}
