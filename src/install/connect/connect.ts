import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { SkillwayError } from '../../errors.ts';
import { hosts, type Server } from '../../hosts/index.ts';
import type { Skills } from '../../skills/api.ts';
import { defaultSources, userSources } from '../../skills/sources.ts';
import { realPathOf } from '../place.ts';
import { chooseServer, type ChosenServer, portableSource, type ServerOptions } from './choose-server.ts';
import { Disk } from './disk.ts';
import { Ledger, withLedger } from './ledger.ts';
import { isPointerName, pointerPath, pointerText } from './pointer.ts';
import { isShimFile, MOST_OWN_SHIMS, ownShims, resolveShim, type Shim, shimFiles, shimHosts } from './shims.ts';
import { detectedTargets, namedTargets, serverName, type Target, type WiringOptions } from './targets.ts';
import { type Change, Wiring } from './wiring.ts';

export interface ConnectOptions extends WiringOptions, ServerOptions {
  /** Folders and URLs. Default: the usual folders of the working directory, or with `user` the user's own. */
  from?: readonly string[];
  /** They are remembered, so a later run need not repeat them. */
  shims?: readonly Shim[];
}

export interface Connected extends ChosenServer {
  name: string;
  changes: Change[];
  /** What a person should still do or know. */
  notes: string[];
}

/** Tells hosts about a catalog: those named, or else those in use. Nothing is written unless the server answers. */
export async function connect(options: ConnectOptions = {}): Promise<Connected> {
  const { user, shims = [] } = options;
  const name = serverName(options);
  const targets = namedTargets(options) ?? detectedTargets(options);
  if (user && shims.length > 0) throw new SkillwayError('usage', 'Shims belong to a project: leave out --user.');
  const sources = (options.from?.length ? options.from : connectableSources(user)).map(portableSource);
  const remembered = new Ledger(new Disk(), user).connection(name).shims;

  const { server, handshake } = await chooseServer([...new Set(sources)], options);
  const readsShims = !user && targets.some(({ host }) => shimHosts.includes(host.id));
  const notes: string[] = [];
  const needsCatalog = shims.length + remembered.length > 0 || readsShims;
  const skills = needsCatalog ? await openCatalog(sources, options, notes) : undefined;
  try {
    const asked = shims.map((shim) => resolveShim(shim, skills!));
    const changes = await withLedger(options, (ledger) => {
      const wiring = new Wiring(ledger, name, options.force);
      const wired = targets.filter((target) => wire(wiring, ledger.disk, target, server, notes));
      for (const path of new Set(wired.map(({ host }) => pointerPath(host, name, user)))) {
        wiring.putFile(path, pointerText(name));
      }
      if (skills && wired.length > 0) writeShims(wiring, name, asked, skills, notes);
      if (!user) notes.push(...approvals(wired));
      return wiring.changes;
    });
    if ('args' in server && server.args[0].includes(`${sep}_npx${sep}`)) {
      notes.push("This skillway is in npx's cache, which may be cleared. Install it, and connect again.");
    }
    return { name, server, handshake, changes, notes };
  } finally {
    await skills?.close();
  }
}

/** A user's config serves every project, so it gets no project's skills. A folder with only our pointer is no source. */
function connectableSources(user = false): string[] {
  const folders = (user ? userSources() : defaultSources()).map(realPathOf);
  const sources = folders.filter((folder) => !readdirSync(folder).every(isPointerName));
  if (sources.length > 0) return sources;
  throw new SkillwayError(
    'source-not-found',
    `There are no skills in ${user ? 'your home folder' : 'this project'} to connect.`,
    {
      hint: 'Name a folder or a URL with --from.',
    },
  );
}

/** Unless a shim was asked for, a catalog that cannot be opened costs only the shims. */
async function openCatalog(sources: string[], options: ConnectOptions, notes: string[]): Promise<Skills | undefined> {
  const { shims = [], verify = true, dryRun, signal } = options;
  if (!verify && shims.length === 0) return undefined;
  try {
    const { openSkills } = await import('../../skills/open-skills.ts');
    return await openSkills(sources, { signal, ...(dryRun && { cache: false }) });
  } catch (error) {
    if (shims.length > 0 || !SkillwayError.is(error)) throw error;
    notes.push(`The skills' own paths could not be read, so no shim was written. ${error.message}`);
    return undefined;
  }
}

function wire(wiring: Wiring, disk: Disk, { host, config, files }: Target, server: Server, notes: string[]): boolean {
  const file = files.find((each) => disk.exists(each)) ?? files[0];
  const isNew = !disk.exists(file);
  if (!wiring.putEntry(file, host.id, config, server)) return false;
  for (const { name, mcp } of isNew ? hosts : []) {
    const [first, ...rest] = mcp?.value.projectFiles ?? [];
    const hidden = first === file && rest.find((each) => disk.exists(each));
    if (hidden) notes.push(`${name} now reads ${file} in place of ${hidden}. Move that file's servers over.`);
  }
  return true;
}

function writeShims(wiring: Wiring, name: string, asked: Shim[], skills: Skills, notes: string[]): void {
  const { connection } = wiring;
  // Naming a skill again replaces its globs.
  connection.shims = [...connection.shims.filter((old) => !asked.some(({ skill }) => skill === old.skill)), ...asked];
  const scoped = skills
    .list()
    .map(ownShims)
    .filter((own) => own.length > 0);
  const isLibrary = scoped.length > MOST_OWN_SHIMS;
  if (isLibrary) notes.push(`${scoped.length} skills have paths, too many for a shim each. Choose some with --shim.`);
  const files = shimFiles(name, [...connection.shims, ...(isLibrary ? [] : scoped.flat())], skills);
  for (const [path, text] of files) wiring.putFile(path, text);
  for (const path of Object.keys(connection.files)) if (isShimFile(path) && !files.has(path)) wiring.takeFile(path);
}

function approvals(wired: Target[]): string[] {
  return wired.flatMap(({ host, config }) => (config.approval ? `In ${host.name}, ${config.approval}.` : []));
}
