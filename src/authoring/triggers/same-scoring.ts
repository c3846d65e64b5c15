import { SkillwayError } from '../../errors.ts';
import type { Baseline } from './baseline.ts';

type Scoring = Pick<Baseline, 'scoring' | 'embeddings'>;

function scoresOf({ scoring, embeddings }: Scoring): string {
  return embeddings ? `${scoring} scores with the embeddings of ${embeddings}` : `${scoring} scores`;
}

export function requireSameScoring(baseline: Scoring, run: Scoring): void {
  if (scoresOf(baseline) === scoresOf(run)) return;
  throw new SkillwayError('baseline-mismatch', `The baseline holds ${scoresOf(baseline)}, not ${scoresOf(run)}.`, {
    hint: 'Keep a separate file for each.',
  });
}
