import { SkillwayError } from '../../errors.ts';
import type { Baseline } from './baseline.ts';

export function requireSameScoring(baseline: Baseline, scoring: Baseline['scoring']): void {
  if (baseline.scoring === scoring) return;
  throw new SkillwayError('baseline-mismatch', `The baseline holds ${baseline.scoring} scores, not ${scoring} ones.`, {
    hint: 'Keep a separate file for each.',
  });
}
