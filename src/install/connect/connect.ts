import { sep } from 'node:path';
import { LIBRARY_FOLDER } from '../../catalog/usual-folders.ts';
import { chooseModel } from '../../embeddings/model-choice.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { holdsMoreThanPointers, hostPath, pointerPath, pointerText } from '../../hosts/index.ts';
import type { Skills } from '../../skills/api.ts';
import { copyListing, isRemoteSource, removeListingCopy } from '../../skills/hook/listing-copy.ts';
import { defaultSources, userSources } from '../../skills/sources.ts';
import { realPathOf } from '../place.ts';
import { chooseServer, type ChosenServer, portableSource, type ServerChoice } from './choose-server.ts';
import { Disk } from './disk.ts';
import { ConnectionLedger, withLedger } from './ledger.ts';
import { skillwayCommand } from './local-server.ts';
import { recordConnection } from './named-sources.ts';
import { isShimFile, MOST_OWN_SHIMS, ownShims, resolveShim, type Shim, shimFiles, shimHosts } from './shims.ts';
import { detectedTargets, namedTargets, serverName, type WiringOptions, withSharers } from './targets.ts';
import { HostWirer, type WiredHost, type WiringPlan } from './wire-host.ts';
import { type ConfigChange, Wiring } from './wiring.ts';

export interface ConnectOptions extends WiringOptions, ServerChoice {
  /** Folders and URLs. Default: the usual folders of the working directory, or with `user` the user's own. */
  from?: readonly string[];
  /** They are remembered, so a later run need not repeat them. */
  shims?: readonly Shim[];
  /** Has hosts name the skills that fit each prompt. Default: true. */
  hook?: boolean;
}

export interface Connected extends ChosenServer {
  name: string;
  sources: string[];
  changes: ConfigChange[];
  hosts: WiredHost[];
  /** What a person should still do or know. */
  notes: string[];
}

/** Tells hosts about a catalog: those named, or else those in use. Nothing is written unless the server answers. */
export async function connect(options: ConnectOptions = {}): Promise<Connected> {
  const { user, shims = [], tokenEnv, dryRun } = options;
  const name = serverName(options);
  const chosen = namedTargets(options) ?? detectedTargets(options);
  if (user && shims.length > 0) throw new SkillwayError('usage', 'Shims belong to a project: leave out --user.');
  const from = [...new Set(options.from?.map(portableSource))];
  const sources = from.length > 0 ? from : connectableSources(user);
  const before = new ConnectionLedger(new Disk(), user).connection(name);
  const targets = withSharers(chosen, options, before);

  const embeddings = portableModel(options.embeddings);
  const { server, handshake } = await chooseServer(sources, { ...options, embeddings });
  const plan = {
    name,
    user,
    server,
    hook: options.hook === false ? undefined : hookFor(sources, { ...options, embeddings }),
  };
  const readsShims = !user && targets.some(({ host }) => shimHosts.includes(host.id));
  const notes: string[] = [];
  const needsCatalog = shims.length + before.shims.length > 0 || readsShims;
  const skills = needsCatalog ? await openCatalog(sources, options, notes) : undefined;
  try {
    const asked = shims.map((shim) => resolveShim(shim, skills!));
    const { changes, hosts } = await withLedger(options, (ledger) => {
      const wiring = new Wiring(ledger, name, options.force);
      const wirer = new HostWirer(wiring, ledger.disk, plan);
      const wired = wirer.wire(targets);
      const wiredTargets = targets.filter(({ host }) => wired.some(({ id }) => id === host.id));
      for (const path of new Set(wiredTargets.map(({ host }) => pointerPath(host, name, user)))) {
        wiring.putFile(path, pointerText(name));
      }
      notes.push(...wirer.notes);
      if (skills && wired.length > 0) writeShims(wiring, name, asked, skills, notes);
      if (wired.length > 0 && !dryRun) {
        const library = realPathOf(hostPath(user ? `~/${LIBRARY_FOLDER}` : LIBRARY_FOLDER));
        const hasLibrary = sources.some((source) => !isRemoteSource(source) && realPathOf(source) === library);
        recordConnection(user ? undefined : '.', name, { from, tokenEnv, hasLibrary }).forEach(removeListingCopy);
      }
      return { changes: wiring.changes, hosts: wired };
    });
    if (handshake && !dryRun && hosts.some(({ hook }) => hook)) notes.push(...(await copyListings(sources, options)));
    if (skillwayCommand()[1].includes(`${sep}_npx${sep}`)) {
      notes.push("This skillway is in npx's cache, which may be cleared. Install it, and connect again.");
    }
    return { name, sources, server, handshake, changes, hosts, notes };
  } finally {
    await skills?.close();
  }
}

/** Gives the hook a fresh copy of what each remote source lists. Resolves to a sentence for each failure. */
export async function copyListings(sources: string[], { signal }: { signal?: AbortSignal } = {}): Promise<string[]> {
  const failures: string[] = [];
  for (const source of sources.filter(isRemoteSource)) {
    await copyListing(source, signal).catch((error: unknown) => {
      failures.push(`The prompt hook could not get the list of skills from ${source}. ${explain(error)}`);
    });
  }
  return failures;
}

/** An `--embeddings` value that means the same from any folder. Throws for one that names no model. */
function portableModel(option: string | undefined): string | undefined {
  const model = chooseModel(option);
  return model?.kind === 'folder' ? model.folder + (/\?.*/s.exec(option!)?.[0] ?? '') : option || undefined;
}

function hookFor(sources: string[], { user, tokenEnv, embeddings }: ConnectOptions): WiringPlan['hook'] {
  const args = [
    ...(user ? ['--user'] : []),
    ...sources.flatMap((source) => ['--from', source]),
    ...(tokenEnv ? ['--token-env', tokenEnv] : []),
    ...(embeddings ? ['--embeddings', embeddings] : []),
  ];
  return { args, hasCopies: sources.some(isRemoteSource) };
}

/**
 * A user's config serves every project, so it gets no project's skills. A folder that holds only our pointer skill is
 * not a source.
 */
function connectableSources(user = false): string[] {
  const folders = (user ? userSources() : defaultSources()).map(realPathOf);
  const sources = [...new Set(folders)].filter(holdsMoreThanPointers);
  if (sources.length > 0) return sources;
  throw new SkillwayError(
    'source-not-found',
    `There are no skills in ${user ? 'your home folder' : 'this project'} to connect.`,
    {
      hint:
        'Install some with "skillway add --library SOURCE", or name a folder or a URL with --from.' +
        (user ? '' : ' For the skills in your home folder, add --user.'),
    },
  );
}

/**
 * Opens the catalog to find its shims. If that fails, `connect` goes on without shims, unless the user asked for one.
 */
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
