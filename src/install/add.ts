import { existsSync } from 'node:fs';
import { flatId } from '../catalog/ids.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { requireHost } from '../hosts/index.ts';
import type { Identity } from '../skills/identify.ts';
import { advance, type AdvanceOptions, offerOf } from './advance.ts';
import { choose, pathNameOf } from './choose.ts';
import type { Installed, Installation } from './installation.ts';
import { excludedBy } from './library/followed.ts';
import { addressOf, firstFree, isInLibrary, isShared } from './library/layout.ts';
import { planSharedFiles } from './library/shared-files.ts';
import type { LockEntry } from './lock.ts';
import { typedForShell } from './names.ts';
import { withNeeds } from './needs.ts';
import type { Report } from './outcome.ts';
import { nameIn, type Place, placeOf } from './place.ts';
import { planRemoval } from './remove.ts';
import { findLock, type Job, run, type JobOptions } from './run.ts';
import { refusalOf, type Step } from './step.ts';
import { Upstream } from './upstream.ts';

export interface AddOptions extends JobOptions, Pick<AdvanceOptions, 'prefer' | 'diff'> {
  /** Default: all that the source has. */
  skills?: readonly string[];
  /** The hosts to link for. Default: Claude Code, and each other host that has its folder here. */
  hosts?: readonly string[];
  /** Install into the library, which no host lists. */
  library?: boolean;
  /** With `library`, globs for the skills to leave out, now and in every update. */
  exclude?: readonly string[];
  /**
   * Asked before a bare `owner/repo` that is not a folder is fetched. It gets the URL that would be fetched. Default:
   * no.
   */
  approveFetch?: (url: string) => boolean | Promise<boolean>;
}

/** Installs the named skills of a source, or all of them. One that is there already, from that source, is updated. */
export async function addSkills(source: string, options: AddOptions = {}): Promise<Report> {
  const place = placeOf(options);
  const hosts = options.hosts?.length ? options.hosts.map((host) => requireHost(host).id) : undefined;
  // A lock that cannot be read stops the command before anything is fetched.
  const entries = [...(findLock(place)?.skills.values() ?? [])];
  const upstream = await open(place, source, options);
  try {
    const addresses = new Set(entries.map((entry) => addressOf(place, entry.source, entry.location)));
    const isLocked = (location: string): boolean =>
      addresses.size > 0 && addresses.has(addressOf(place, upstream.name, location));
    const { chosen, notices } = await choose(upstream, options.skills ?? [], isLocked);
    const job = options.library ? libraryJob(upstream, chosen, options) : nativeJob(upstream, chosen, hosts, options);
    const report = await run(place, options, job);
    const faults = options.skills?.length ? [] : await upstream.skills.faults();
    const isExcluded = excludedBy(options.exclude ?? []);
    report.diagnostics = faults.filter(({ path }) => !isExcluded({ id: path, location: path }));
    report.notices.push(...notices);
    if (/^https?:[^#]*\?./i.test(source) && !upstream.repository)
      report.notices.push(
        `The lock has no query, as one can hold a token. "install" and "update" will ask for ${upstream.name}.`,
      );
    for (const glob of options.exclude ?? []) {
      if (!chosen.some(excludedBy([glob])))
        report.notices.push(`--exclude ${glob} matches no skill of this source yet.`);
    }
    return report;
  } finally {
    await upstream.close();
  }
}

function nativeJob(upstream: Upstream, chosen: Identity[], hosts: string[] | undefined, options: AddOptions): Job {
  let choices: Map<string, Choice>;
  return {
    names: (installation) => (choices = nameFolders(installation, upstream, chosen, false)).keys(),
    async plan(installed, installation) {
      const choice = choices.get(installed.name)!;
      const step = await planAddition(installation, installed, { ...choice, hosts }, options);
      const isInstalled = (name: string): boolean => choices.has(name) || installation.lock.skills.has(name);
      return withNeeds(step, upstream, choice.skill.location, installed, isInstalled);
    },
  };
}

/** A source that is added whole is followed from then on. A skill that is newly excluded leaves the library. */
function libraryJob(upstream: Upstream, chosen: Identity[], options: AddOptions): Job {
  const { skills: named = [], exclude: given = [] } = options;
  let choices: Map<string, Choice>;
  let locations: string[];
  const missing: string[] = [];
  const onMissingSkill = (location: string): void => {
    if (upstream.skills.has(location)) missing.push(pathNameOf(location));
  };
  return {
    usesLibrary: true,
    finish({ notices }) {
      if (missing.length === 0) return;
      const command = ['skillway add --library', ...[upstream.name, ...missing].map(typedForShell)].join(' ');
      notices.push(`The installed skills link to skills that are not in the library. To bring them: ${command}`);
    },
    names(installation) {
      const folder = installation.layout.folderFor(upstream.name);
      const before = installation.lock.followed.get(folder);
      const exclude = [...new Set([...(before?.exclude ?? []), ...given])];
      if (before || named.length === 0) installation.followed.set(folder, { source: upstream.name, exclude });
      const locked = new Map(installation.lockedIn(`${folder}/`));
      const [isExcluded, isDropped] = [excludedBy(exclude), excludedBy(given)];
      const isWanted = (name: string, { skill, newName }: Choice): boolean => {
        if (named.length > 0 || locked.has(name)) return !isDropped(skill);
        // A skill that was moved out of a followed source stays out.
        return !isExcluded(skill) && !(before && newName);
      };
      choices = new Map([...nameFolders(installation, upstream, chosen, true)].filter((each) => isWanted(...each)));
      const dropped = [...locked].filter(([, entry]) => isDropped(entry)).map(([name]) => name);
      if (choices.size + dropped.length === 0)
        throw new SkillwayError('no-skills', `Every skill of ${upstream.name} is excluded.`);
      const staying = [...locked.values()].filter((entry) => !isDropped(entry));
      const all = [...staying, ...Array.from(choices.values(), ({ skill }) => skill)];
      locations = [...new Set(all.flatMap(({ location }) => location ?? []))];
      return [...choices.keys(), ...dropped, `${folder}/`];
    },
    async plan(installed, installation) {
      if (isShared(installed.name))
        return planSharedFiles(installation, installed, upstream, locations, { ...options, onMissingSkill });
      const choice = choices.get(installed.name);
      return choice ? planAddition(installation, installed, choice, options) : planRemoval(installed);
    },
  };
}

async function open(place: Place, source: string, { approveFetch }: AddOptions): Promise<Upstream> {
  try {
    return await Upstream.typed(place, source);
  } catch (error) {
    const [, owner, repository] = /^([a-z\d][a-z\d-]*)\/([\w.-]+)([/#]|$)/i.exec(source) ?? [];
    if (!SkillwayError.is(error, 'source-not-found') || !owner) throw error;
    // If `owner` is a folder here, the source is a mistyped path. Do not fetch it, as anyone may own a repository of
    // that name.
    const mayBeRemote = !existsSync(owner) && !/^\.+$|\.(zip|md|tgz|gz)$/.test(repository);
    if (mayBeRemote && (await approveFetch?.(`https://github.com/${source}`)))
      return Upstream.typed(place, `github:${source}`);
    throw new SkillwayError(error.code, error.message, { hint: `For a repository on GitHub, write github:${source}.` });
  }
}

/** A skill that is installed keeps its folder, even if its id has changed since, unless it enters or leaves the library. */
function nameFolders(
  installation: Installation,
  upstream: Upstream,
  skills: Identity[],
  library: boolean,
): Map<string, Choice> {
  const { place, lock, layout } = installation;
  const names = new Map(
    Array.from(lock.skills, ([name, { source, location }]) => [addressOf(place, source, location), name]),
  );
  // A library skill is named by its path, so a lookup by name misses one that has moved within its source.
  const inLibrary = library ? installation.lockedIn(`${layout.folderFor(upstream.name)}/`) : [];
  const moved = new Map(
    inLibrary.flatMap(([name, { id, location }]) => (upstream.skills.has(location) ? [] : [[id, name]])),
  );
  const current = skills.map(
    ({ id, location }) => names.get(addressOf(place, upstream.name, location)) ?? moved.get(id),
  );
  const taken = new Set(current);
  const freeName = (skill: Identity): string => {
    const name = firstFree(library ? layout.nameFor(upstream.name, skill) : flatId(skill.id), (each) =>
      taken.has(each),
    );
    taken.add(name);
    return name;
  };
  return new Map(
    skills.map((skill, at) => {
      const name = current[at] ?? freeName(skill);
      const mustMove = isInLibrary(name) !== library || name === moved.get(skill.id);
      return [name, { upstream, skill, newName: mustMove ? freeName(skill) : undefined }];
    }),
  );
}

/**
 * Whether a lock entry is this skill. It is if it has the same address, or if it has the same source and its skill has
 * moved.
 */
function isLockedSkill(place: Place, { source, location }: LockEntry, { upstream, skill }: Choice): boolean {
  if (addressOf(place, source, location) === addressOf(place, upstream.name, skill.location)) return true;
  return addressOf(place, source) === addressOf(place, upstream.name) && !upstream.skills.has(location);
}

interface Choice {
  upstream: Upstream;
  skill: Identity;
  hosts?: string[];
  /** Where an installed skill is to move. */
  newName?: string;
}

export async function planAddition(
  installation: Installation,
  installed: Installed,
  choice: Choice,
  options: AdvanceOptions,
): Promise<Step> {
  const { name, local, locked, base } = installed;
  const { upstream, skill, hosts } = choice;
  const refuse = (message: string): Step => ({ outcome: { name, status: 'refused', message } });
  const refusal = refusalOf(installed);
  if (refusal) return refusal;
  if (locked && !isLockedSkill(installation.place, locked, choice))
    return refuse(`Another skill of this name is installed from ${locked.source}. Remove that one first.`);

  const allHosts = hosts ? [...new Set([...(locked?.hosts ?? []), ...hosts])].sort() : locked?.hosts;
  const offer = await offerOf(installation, upstream, skill, { ...locked, hosts: allHosts });
  const isLeftOver = installation.ledger.has(name) && !local.files.has(MAIN_FILE);
  if (!locked && !base && !isLeftOver && local.files.size > 0 && local.editsTo(offer.files).length > 0)
    return refuse(`${nameIn(installation.place, local.path)} was not installed by skillway, so it is left alone.`);

  const step = await advance(installation, installed, offer, options);
  if (!locked && step.outcome.status === 'unchanged') step.outcome.status = 'added';
  if (step.change) step.change.newName = choice.newName;
  return step;
}
