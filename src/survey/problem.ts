// One row of the Problems page or of a skill's findings: what is wrong, what follows from it, and what to do.
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE, OF_A_WHOLE_SOURCE } from '../catalog/source.ts';
import { isConcern } from '../check/codes.ts';
import type { Finding } from '../check/finding.ts';
import { fromDiagnostic } from '../check/left-out.ts';
import type { Diagnostic } from '../errors.ts';
import type { SkillView } from '../skills/api.ts';
import { ownerOf } from '../skills/links.ts';
import type { Overlap } from './overlaps.ts';
import { pathInSource, withPlaces } from './places.ts';
import { sourceNamesIn } from './source-names.ts';

/** It holds no path on this machine. */
export interface Problem
  extends Omit<Finding, 'path' | 'fixable' | 'hint'>, Partial<Pick<Finding, 'fixable' | 'hint'>> {
  /** A POSIX path in the source. Empty for a whole source, or for the server. */
  place: string;
  /** The id of the skill that has the problem, if that skill is served. */
  skill?: string;
  consequence?: string;
  /** The skill that this one clashes with. */
  other?: { id: string; place: string; source: string };
}

/** A problem before it is put into words, which is done only for those that are shown. */
export interface NotedProblem extends Pick<Diagnostic, 'code' | 'severity'> {
  /** An index into `GRAVITY`. */
  gravity: number;
  describe: () => Problem;
}

/** From the worst down. */
const GRAVITY = ['server', 'not-served', 'error', 'unsafe', 'warning', 'overlap'] as const;
const gravityOf = (name: (typeof GRAVITY)[number]): number => GRAVITY.indexOf(name);

export const blocksSkills = ({ gravity }: NotedProblem): boolean => gravity <= gravityOf('not-served');
export const worstFirst = (a: { gravity: number }, b: { gravity: number }): number => a.gravity - b.gravity;

const isUnsafe = (code: string): boolean => isConcern(code) || code === 'secret' || code === 'key-file';
const gravityWhenServed = ({ code, severity }: Diagnostic): number =>
  gravityOf(severity === 'error' ? 'error' : isUnsafe(code) ? 'unsafe' : 'warning');

const otherSkill = (view: SkillView, skill: Skill): Problem['other'] => ({
  id: skill.id,
  place: skill.location,
  source: sourceNamesIn(view)(skill),
});

/** What the inspection found in a skill that is served. */
export function findingProblem(view: SkillView, skill: Skill, finding: Finding): NotedProblem {
  const { code, severity } = finding;
  const consequence =
    severity === 'error'
      ? 'The skill is served, but a host that reads the file itself may drop or misread it.'
      : `The skill is served${isUnsafe(code) ? ', with this in it' : ''}.`;
  function describe(): Problem {
    const { path, message, ...rest } = finding;
    return { ...rest, message: withPlaces(view, message), place: path, skill: skill.id, consequence };
  }
  return { code, severity, gravity: gravityWhenServed(finding), describe };
}

export function overlapProblem(view: SkillView, skill: Skill, { rival, request }: Overlap): NotedProblem {
  const kind = { code: request ? 'takes-requests' : 'near-duplicate', severity: 'warning' } as const;
  const describe = (): Problem => ({
    ...kind,
    place: skill.location,
    skill: skill.id,
    other: otherSkill(view, rival),
    message: request
      ? `This skill claims the request "${request}", but a search for those words puts "${rival.id}" first.`
      : `This skill and "${rival.id}" describe themselves in nearly the same words.`,
    consequence: 'Both are served, and an agent may load the wrong one.',
    hint: `${request ? 'Say' : 'Remove one, or say'} in each description what sets that skill apart.`,
  });
  return { ...kind, gravity: gravityOf('overlap'), describe };
}

/** The catalog's own messages for these codes name a skill that may be hidden, or quote another program. */
const REWORDED: Record<string, Partial<Problem>> = {
  'duplicate-name': {
    message: 'Another skill has the same name.',
    consequence: 'Both are served, this one under an id with a prefix.',
    hint: 'Rename or remove one of them.',
  },
  shadowed: { message: 'An earlier source has a skill of this name.', hint: 'Rename or remove one of them.' },
  'bad-manifest': { consequence: undefined },
  'remote-plugins': { consequence: 'Their skills are not served.', hint: 'Add each repository to the sources.' },
  'source-down': {
    message: 'The source cannot be read now.',
    consequence: 'Its last good state is served.',
    hint: "The server's log has the reason.",
  },
  'source-not-found': {
    message: 'A folder that this server serves is gone.',
    consequence: 'Its skills are not served.',
    hint: "Put the folder back. The server's log names it.",
  },
};

/** These diagnostics name a source's folder or address, and not a skill's path. */
const OF_A_SOURCE = new Set([...OF_A_WHOLE_SOURCE, 'nothing-published', 'out-of-watches']);

const isRemarkOnHeader = ({ code, severity, line }: Diagnostic): boolean =>
  severity === 'warning' && (line !== undefined || code === 'duplicate-name');

/**
 * Turns a diagnostic from the catalog, or from the server's settings, into a problem. It returns undefined for a
 * warning about the header of a skill that is not listed anyway, such as a copy.
 */
export function loadingProblem(
  view: SkillView,
  diagnostic: Diagnostic,
): (NotedProblem & { owner?: Skill }) | undefined {
  const { code, path, line, column } = diagnostic;
  const isOfServer = path === '' || OF_A_SOURCE.has(code);
  const owner = isOfServer || code === 'shadowed' ? undefined : ownerOf(view, path);
  if (!owner && !isOfServer && isRemarkOnHeader(diagnostic)) return undefined;
  const severity = owner ? diagnostic.severity : 'error';

  function describe(): Problem {
    const { message, hint } = diagnostic.hint ? diagnostic : fromDiagnostic(diagnostic);
    const served = owner?.file === MAIN_FILE ? 'The skill is served.' : 'The skill is served without this file.';
    const namesake = code in REWORDED ? view.get(/"(.*?)"/.exec(diagnostic.message)?.[1] ?? '') : undefined;
    return {
      code,
      severity,
      line,
      column,
      skill: owner?.skill.id,
      place: isOfServer ? '' : pathInSource(view, path),
      message: withPlaces(view, path ? message : diagnostic.message),
      hint: path && hint && withPlaces(view, hint),
      consequence: isOfServer ? undefined : owner ? served : 'The skill is not served.',
      other: namesake && namesake !== owner?.skill ? otherSkill(view, namesake) : undefined,
      ...REWORDED[code],
    };
  }
  const gravity = owner ? gravityWhenServed(diagnostic) : gravityOf(isOfServer ? 'server' : 'not-served');
  return { code, severity, gravity, owner: owner?.skill, describe };
}
