import { SkillwayError } from '../errors.ts';
import { hosts } from './facts/index.ts';
import { faults, type HostFault, type Host, type Treatment } from './host.ts';

export { isInUse } from './detect.ts';
export { entryFor, type LocalServer, type RemoteServer, type Server, type ServerEntry } from './entry.ts';
export { factsDate, hosts } from './facts/index.ts';
export {
  expandHome,
  hostDotFolders,
  hostPath,
  projectSkillFolders,
  sharedSkillFolder,
  userFoldersOf,
  userSkillFolders,
} from './folders.ts';
export type {
  Evidence,
  HostFault,
  HookSettings,
  Host,
  HostListing,
  McpConfig,
  HostReaction,
  Treatment,
} from './host.ts';
export { holdsMoreThanPointers, isPointer, isPointerName, pointerPath, pointerText } from './pointer.ts';

const fold = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');

/** Finds a host by its id, name or program, however cased or spaced. Throws `unknown-host`. */
export function requireHost(id: string): Host {
  const host = hosts.find((known) => [known.id, known.name, ...known.signs.programs].map(fold).includes(fold(id)));
  if (host) return host;
  throw new SkillwayError('unknown-host', `No host is named "${id}".`, {
    hint: `The known hosts are ${hosts.map((known) => known.id).join(', ')}.`,
  });
}

/** Whether a diagnostic's code is one on which hosts differ. */
export function isFault(code: string): code is HostFault {
  return faults.some((fault) => fault === code);
}

/** What `host` does with a skill that has the diagnostic `code`; undefined where that is not known. */
export function treatmentOf(host: Host, code: string): Treatment | undefined {
  return isFault(code) ? host.faults[code] : undefined;
}

/** The hosts that are known to offer their model a skill with `disable-model-invocation: true`. */
export function hostsOfferingManualOnly(among: readonly Host[] = hosts): Host[] {
  return among.filter(({ offersManualOnly }) => offersManualOnly.value && offersManualOnly.evidence !== 'unconfirmed');
}
