import { posix, resolve } from 'node:path';
import { flatId } from '../catalog/ids.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { type Diagnostic, SkillwayError } from '../errors.ts';
import { requireHost } from '../hosts/index.ts';
import type { Identity } from '../skills/identify.ts';
import { isGitSpec, parseGitSpec } from '../sources/git/spec.ts';
import { advance, offerOf } from './advance.ts';
import type { LockEntry } from './lock.ts';
import { nearestOf } from './names.ts';
import type { Report } from './outcome.ts';
import { nameIn, type Place, placeOf } from './place.ts';
import { findLock, run } from './run.ts';
import { refusalOf, type Step } from './step.ts';
import type { UpdateOptions } from './update.ts';
import { Upstream } from './upstream.ts';
import type { Installed, Workspace } from './workspace.ts';

export interface AddOptions extends UpdateOptions {
  /** The hosts to link for. Default: Claude Code, and each other host that has its folder here. */
  hosts?: readonly string[];
}

/** Installs the named skills of a source, or all of them. One that is there already, from that source, is updated. */
export async function addSkills(source: string, options: AddOptions = {}): Promise<Report> {
  const place = placeOf(options);
  const hosts = options.hosts?.length ? options.hosts.map((host) => requireHost(host).id) : undefined;
  // A lock that cannot be read stops the command before anything is fetched.
  findLock(place);
  const upstream = await open(place, source);
  try {
    const chosen = await choose(upstream, options.skills);
    let byName: Map<string, Identity>;
    const report = await run(place, options, {
      names: (workspace) => (byName = nameFolders(workspace, upstream, chosen)).keys(),
      plan: (installed, workspace) =>
        planAddition(workspace, installed, { upstream, skill: byName.get(installed.name)!, hosts }, options),
    });
    return { ...report, diagnostics: options.skills?.length ? [] : await upstream.skills.faults() };
  } finally {
    await upstream.close();
  }
}

async function open(place: Place, source: string): Promise<Upstream> {
  try {
    return await Upstream.typed(place, source);
  } catch (error) {
    if (!SkillwayError.is(error, 'source-not-found') || !/^\w[\w.-]*\/[\w.-]+$/.test(source)) throw error;
    throw new SkillwayError(error.code, error.message, { hint: `For a repository on GitHub, write github:${source}.` });
  }
}

async function choose({ name, skills }: Upstream, ids: readonly string[] = []): Promise<Identity[]> {
  const hintOf = (fault?: Diagnostic): string | undefined => fault && `${fault.path}: ${fault.message}`;
  const requireAll = async (): Promise<Identity[]> => {
    const all = await skills.all();
    if (all.length > 0) return all;
    const hint = hintOf((await skills.faults())[0]);
    throw new SkillwayError('no-skills', `${name} has no skills to install.`, { hint });
  };
  const chosen = new Map<string, Identity>();
  for (const id of ids) {
    const skill = await skills.find(id);
    if (!skill) {
      const known = (await requireAll()).map((each) => each.id);
      const hint =
        hintOf(await skills.faultOf(id)) ?? nearestOf(id, known) ?? '"skillway list --from SOURCE" shows its skills.';
      throw new SkillwayError('skill-not-found', `${name} has no skill ${JSON.stringify(id)} that loads.`, { hint });
    }
    chosen.set(skill.location, skill);
  }
  return ids.length > 0 ? [...chosen.values()] : requireAll();
}

/** A skill that is installed keeps its folder, even if its id has changed since. */
function nameFolders({ place, lock }: Workspace, upstream: Upstream, skills: Identity[]): Map<string, Identity> {
  const names = new Map(
    Array.from(lock.skills, ([name, { source, location }]) => [addressOf(place, source, location), name]),
  );
  const nameOf = ({ location }: Identity): string | undefined => names.get(addressOf(place, upstream.name, location));
  const byName = new Map(skills.flatMap((skill) => (nameOf(skill) ? [[nameOf(skill)!, skill]] : [])));
  for (const skill of skills.filter((each) => !nameOf(each))) {
    let name = flatId(skill.id);
    for (let number = 2; byName.has(name); number++) name = `${flatId(skill.id)}-${number}`;
    byName.set(name, skill);
  }
  return byName;
}

/** Where a skill lives, whatever the ref, and however the source is spelled. */
function addressOf({ root }: Place, source: string, location = ''): string {
  if (!isGitSpec(source))
    return source.includes('://') ? posix.join(source, location) : resolve(root, source, location);
  const { url, folder } = parseGitSpec(source);
  return posix.join(url.replace(/\.git$/, ''), folder, location);
}

/** Whether the lock means this skill: at the same address, or in the same source and no longer where it was. */
function isLockedSkill(place: Place, { source, location }: LockEntry, { upstream, skill }: Choice): boolean {
  if (addressOf(place, source, location) === addressOf(place, upstream.name, skill.location)) return true;
  return addressOf(place, source) === addressOf(place, upstream.name) && !upstream.skills.has(location);
}

interface Choice {
  upstream: Upstream;
  skill: Identity;
  hosts: string[] | undefined;
}

async function planAddition(
  workspace: Workspace,
  installed: Installed,
  choice: Choice,
  options: AddOptions,
): Promise<Step> {
  const { name, local, locked, base } = installed;
  const { upstream, skill, hosts } = choice;
  const refuse = (message: string): Step => ({ outcome: { name, status: 'refused', message } });
  const refusal = refusalOf(installed);
  if (refusal) return refusal;
  if (locked && !isLockedSkill(workspace.place, locked, choice))
    return refuse(`Another skill of this name is installed from ${locked.source}. Remove that one first.`);

  const allHosts = hosts ? [...new Set([...(locked?.hosts ?? []), ...hosts])].sort() : locked?.hosts;
  const offer = await offerOf(workspace, upstream, skill, { ...locked, hosts: allHosts });
  const isLeftOver = workspace.ledger.has(name) && !local.files.has(MAIN_FILE);
  if (!locked && !base && !isLeftOver && local.files.size > 0 && local.editsTo(offer.files).length > 0)
    return refuse(`${nameIn(workspace.place, local.path)} was not installed by skillway, so it is left alone.`);

  const step = await advance(workspace, installed, offer, options);
  if (!locked && step.outcome.status === 'unchanged') step.outcome.status = 'added';
  return step;
}
