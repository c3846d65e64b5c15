import { existsSync } from 'node:fs';
import { MAIN_FILE } from '../../catalog/source.ts';
import { isLibraryFolder } from '../../catalog/usual-folders.ts';
import type { Diagnostic } from '../../errors.ts';
import { factsDate, type Host, hostPath, hosts, requireHost } from '../../hosts/index.ts';
import { upwardsFrom } from '../../paths.ts';
import type { SourceInput } from '../../skills/index.ts';
import { defaultSources, openSource } from '../../skills/sources.ts';
import { findSkills, type Found, type FoundSkill } from './found-skill.ts';
import { type HostReport, reportOn, type SkillReport } from './host-report.ts';

export interface ReportOptions {
  /** Ids of hosts. Default: all that are known. */
  hosts?: readonly string[];
  /** Counts the hosts' folders for this user too. Default: false. */
  user?: boolean;
  /** Skills to judge as if each host had them installed, in place of the project's. */
  from?: readonly SourceInput[];
  /** The real folders of the skills that `move --library` would take, for `tokensSavedByMove`. */
  movable?: readonly string[];
}

export interface HostsReport {
  /** False when a fault is known to keep a skill from a host. */
  ok: boolean;
  /** When the facts about hosts were gathered. */
  factsDate: string;
  hosts: HostReport[];
  /** What could not be looked at, such as a dead link. */
  diagnostics: Diagnostic[];
}

/**
 * Works out what each host's model will be shown of the working directory's skills. It runs no host.
 *
 * @example
 * const { ok, hosts } = await reportHosts({ hosts: ['claude-code', 'codex'] });
 */
export async function reportHosts(options: ReportOptions = {}): Promise<HostsReport> {
  const { user = false, from = [] } = options;
  const chosen = options.hosts?.length ? [...new Set(options.hosts.map(requireHost))] : hosts;
  const inProject = (folders: readonly string[]): readonly string[] => (from.length > 0 ? [] : folders);
  const absolute = (folders: readonly string[]): string[] => folders.map((folder) => hostPath(folder));
  const foldersOf = (host: Host): string[] =>
    absolute([...inProject(host.projectFolders.value), ...(user ? host.userFolders.value : [])]);

  const folders = new Map<string, Found>();
  for (const folder of new Set([...hosts.flatMap(foldersOf), ...absolute(inProject(defaultSources()))])) {
    if (existsSync(folder) && !isLibraryFolder(folder)) folders.set(folder, await read(folder));
  }
  const trials = await Promise.all(from.map(read));

  const found = [...folders.values(), ...trials];
  const all = found.flatMap(({ skills }) => skills);
  const trial = trials.flatMap(({ skills }) =>
    skills.map((skill) => ({ ...skill, location: `${skill.folder}/${MAIN_FILE}` })),
  );
  const ownOf = (host: Host) => foldersOf(host).map((folder) => folders.get(folder)?.skills ?? []);
  const reports = chosen.map((host) => reportOn(host, { own: ownOf(host), trial, all }));
  const movable = new Set(options.movable);
  const stays = ({ identity }: FoundSkill): boolean => ![...upwardsFrom(identity)].some((each) => movable.has(each));
  for (const [at, host] of movable.size > 0 ? chosen.entries() : []) {
    const own = ownOf(host).map((skills) => skills.filter(stays));
    reports[at].tokensSavedByMove = reports[at].tokens - reportOn(host, { own, trial, all: [] }).tokens;
  }
  return {
    ok: !reports.some(({ skills }) => skills.some(isStoppedByFault)),
    factsDate,
    hosts: reports,
    diagnostics: found.flatMap(({ diagnostics }) => diagnostics).filter(({ code }) => code !== 'main-file-case'),
  };
}

function isStoppedByFault({ state, code, evidence }: SkillReport): boolean {
  return code !== undefined && (state === 'absent' || state === 'refused') && evidence !== 'unconfirmed';
}

async function read(input: SourceInput): Promise<Found> {
  const source = await openSource(input);
  try {
    return await findSkills(source);
  } finally {
    await source.close?.();
  }
}
