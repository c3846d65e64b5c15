import { SkillwayError } from '../../errors.ts';

interface Scoring {
  scoring: string;
  embeddings?: string;
}

export function requireSameScoring(baseline: Scoring, run: Scoring): void {
  const ranking = ({ embeddings }: Scoring): string => embeddings ?? 'words alone';
  const difference =
    baseline.embeddings !== run.embeddings
      ? `was ranked by ${ranking(baseline)}, not by ${ranking(run)}`
      : baseline.scoring !== run.scoring && `holds ${baseline.scoring} scores, not ${run.scoring} ones`;
  if (difference)
    throw new SkillwayError('baseline-mismatch', `The baseline ${difference}.`, {
      hint: 'Keep a separate file for each.',
    });
}
