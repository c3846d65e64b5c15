import { basename } from 'node:path';
import { isLoneFile } from '../../catalog/layout.ts';
import { type Evidence, type Host, isFault, type Treatment, treatmentOf } from '../../hosts/index.ts';
import type { FoundSkill } from './found-skill.ts';

export const states = ['described', 'name-only', 'absent', 'refused'] as const;

/**
 * What a host's model is shown of a skill. A host reports an error for a `refused` skill, but not for an `absent` one.
 */
export type State = (typeof states)[number];

export interface HostVerdict {
  state: State;
  /** Why the skill is not shown whole. */
  reason?: string;
  /** The code of the fault that is the reason, if one is. */
  code?: string;
  /** The weakest evidence behind the verdict. */
  evidence: Evidence;
}

const strongestFirst: Evidence[] = ['ran', 'documented', 'unconfirmed'];

export function weakest(...evidence: Evidence[]): Evidence {
  return strongestFirst.findLast((each) => evidence.includes(each)) ?? 'ran';
}

export function absent(reason: string, evidence: Evidence): HostVerdict {
  return { state: 'absent', reason, evidence };
}

/** Why a host never finds a file that is in one of its own folders. */
export function outOfReach({ reach, projectFolders }: Host, skill: FoundSkill): HostVerdict | undefined {
  const { depth, insideSkills } = reach.value;
  if (isLoneFile(basename(skill.location))) return absent('not a SKILL.md in a folder', projectFolders.evidence);
  if (skill.isInsideSkill && !insideSkills) return absent("inside another skill's folder", reach.evidence);
  const isTooDeep = skill.location.split('/').length - 1 > depth;
  return isTooDeep ? absent('in a group folder deeper than it looks', reach.evidence) : undefined;
}

/** What a host makes of a skill that it has found, before any budget applies. */
export function judge(host: Host, skill: FoundSkill): HostVerdict {
  const treated = skill.codes
    .filter((code) => isFault(code) || (code === skill.failure && !skill.codes.includes('unreadable-header')))
    .map((code) => ({ code, ...(treatmentOf(host, code) ?? assumed(code, skill)) }))
    .map((each) => (each.unlessQuotable && skill.isQuotable ? { ...each, outcome: 'loads' as const } : each));
  const worst = (...outcomes: Treatment['outcome'][]) => {
    const matches = treated.filter(({ outcome }) => outcomes.includes(outcome));
    return matches.find(({ evidence }) => evidence !== 'unconfirmed') ?? matches.at(0);
  };

  const stop = worst('refuses', 'skips');
  if (stop) {
    const state = stop.outcome === 'refuses' ? 'refused' : 'absent';
    return { state, reason: `${stop.code}: ${stop.phrase}`, code: stop.code, evidence: stop.evidence };
  }
  const loss = worst('cuts');
  return (
    hidden(host, skill) ?? {
      state: 'described',
      reason: loss && `${loss.code}: ${loss.phrase}`,
      code: loss?.code,
      evidence: weakest(host.listing.evidence, ...treated.map(({ evidence }) => evidence)),
    }
  );
}

/** If it is not known what a host does, assume that it loads whatever skillway loads. */
function assumed(code: string, { failure }: FoundSkill): Treatment {
  return [failure, 'unreadable-header', 'main-file-case'].includes(code)
    ? { outcome: 'skips', phrase: 'probably skips the skill', evidence: 'unconfirmed' }
    : { outcome: 'loads', phrase: 'probably loads it', evidence: 'unconfirmed' };
}

function hidden({ offersManualOnly, policyFile, fields }: Host, skill: FoundSkill): HostVerdict | undefined {
  if (skill.manualOnly && !offersManualOnly.value) return absent('manual only', offersManualOnly.evidence);
  if (policyFile && skill.forbiddingFiles.includes(policyFile.value)) {
    return absent(`manual only, by ${policyFile.value}`, policyFile.evidence);
  }
  return skill.hasPaths && fields.paths ? absent('hidden until a file matches its paths', fields.paths) : undefined;
}
