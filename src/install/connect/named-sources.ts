// The sources that `connect --from` named on this machine. They are not read from a project's ledger, which can come
// with a clone.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { writeAtomically } from '../../disk/write-atomically.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { useTokenFor } from '../../sources/token-source.ts';

export interface NamedSources {
  /** The server's name in the hosts' configs. */
  name: string;
  from: string[];
  /** The variable that holds the token of the one URL in `from`. */
  tokenEnv?: string;
  /** Whether the server reads the library of the project, or of the user. */
  hasLibrary?: boolean;
}

interface SourcesRecord {
  project?: string;
  connections: NamedSources[];
  /** The topmost folder that was made to hold the record. */
  made?: string;
}

/** Undefined stands for the user's own connections. */
type Project = string | undefined;

export function ledgerPath(user = false): string {
  return user ? '~/.agents/skillway-user-connections.json' : '.agents/skillway-connections.json';
}

/** The nearest folder from `start` upwards that has been connected, or else `start`. */
export function connectedProject(start: string): string {
  return [...upwardsFrom(start)].find((folder) => existsSync(join(folder, ledgerPath()))) ?? start;
}

/** Those made without `--from` too. */
export function connectionsOf(project: Project): NamedSources[] {
  return read(recordPath(project)).connections;
}

export function namedSources(project: Project): NamedSources[] {
  return connectionsOf(project).filter(({ from }) => from.length > 0);
}

/** The sources of these connections, each URL with its token at hand. */
export function sourcesOf(connections: readonly Omit<NamedSources, 'name'>[]): string[] {
  for (const { from, tokenEnv } of connections) useTokenFor(from, tokenEnv);
  return [...new Set(connections.flatMap(({ from }) => from))];
}

/** Every project that is connected on this machine, with `--from` or without. */
export function connectedProjects(): string[] {
  return allRecords().flatMap(({ project }) => project ?? []);
}

/** Without `sources`, the name is forgotten. Returns the sources that nothing on this machine names any longer. */
export function recordConnection(project: Project, name: string, sources?: Omit<NamedSources, 'name'>): string[] {
  const path = recordPath(project);
  const record = read(path);
  const before = record.connections.find((each) => each.name === name);
  if (!before && !sources) return [];
  const connections = [
    ...record.connections.filter((each) => each !== before),
    ...(sources ? [{ name, ...sources }] : []),
  ];
  const made = mkdirSync(dirname(path), { recursive: true, mode: 0o700 }) ?? record.made;
  const changed: SourcesRecord = { project: project && realpathSync.native(project), connections, made };
  if (connections.length > 0) writeAtomically(path, JSON.stringify(changed), { newMode: 0o600 });
  else rmSync(path);

  for (const folder of upwardsFrom(dirname(path))) {
    if (!made || !isWithin(made, folder) || readdirSync(folder).length > 0) break;
    rmdirSync(folder);
  }
  const inUse = allRecords().flatMap((each) => each.connections.flatMap(({ from }) => from));
  return (before?.from ?? []).filter((source) => !inUse.includes(source));
}

function allRecords(): SourcesRecord[] {
  const folder = dirname(recordPath(undefined));
  return existsSync(folder) ? readdirSync(folder).map((name) => read(join(folder, name))) : [];
}

function recordPath(project: Project): string {
  const key = project === undefined ? 'user' : hash('sha256', realpathSync.native(project)).slice(0, 16);
  return join(envPaths('skillway', { suffix: '' }).log, 'connections-v1', `${key}.json`);
}

/** `connect` writes the record again, so one that cannot be read stops no command. */
function read(path: string): SourcesRecord {
  try {
    const record = JSON.parse(readFileSync(path, 'utf8')) as SourcesRecord;
    if (record.connections.every(({ from }) => Array.isArray(from))) return record;
  } catch {
    // It is missing or damaged.
  }
  return { connections: [] };
}
