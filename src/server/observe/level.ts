import { SkillwayError } from '../../errors.ts';
import { isSourceFailure } from '../catalog/source-failures.ts';

/** Any other `SkillwayError` is a caller's mistake, such as a name that no skill has, and the caller has been told. */
const FOR_THE_OWNER = new Set([
  'not-listed',
  'unmatched-pattern',
  'unmatched-group',
  'groups-omitted',
  'issuer-down',
  'usage-not-written',
  'unreadable',
]);
/** The server goes on, but not as its settings say. */
const BAD_SETTINGS = new Set(['unmatched-exclusion', 'policy-not-reloaded', 'tokens-not-reloaded']);

/** The log level for an error that reaches `onError`, or undefined if it should not be logged. */
export function levelOf(error: unknown): 'warning' | 'error' | undefined {
  if (!SkillwayError.is(error) || BAD_SETTINGS.has(error.code)) return 'error';
  return FOR_THE_OWNER.has(error.code) || isSourceFailure(error) ? 'warning' : undefined;
}
