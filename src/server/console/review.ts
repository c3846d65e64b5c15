import type { Skill } from '../../catalog/skill.ts';
import type { Capability } from '../../check/capabilities.ts';
import { estimateTokens } from '../../format/estimate-tokens.ts';
import { skillLine } from '../../skills/listing.ts';
import type { ConsoleCaller } from './caller.ts';
import { overlapOf } from '../../survey/overlaps.ts';
import { findingProblem, overlapProblem, type Problem, worstFirst } from '../../survey/problem.ts';
import { loadingProblems } from './problems.ts';
import { sourceNamesIn } from '../../survey/source-names.ts';
import { inspectServed } from '../../survey/survey.ts';

export interface Review {
  /** The main file's path in its source. */
  place: string;
  source: string;
  /** The git commit that the skill was taken from. */
  commit?: string;
  /** What the skill costs a model as one line of a shortlist. */
  listedTokens: number;
  /** The worst first. */
  findings: Problem[];
  /** What the skill can run, by path in the skill. */
  capabilities: Capability[];
}

/** What `check` finds in one skill's own files, and what the catalog has to add. */
export async function reviewSkill(caller: ConsoleCaller, skill: Skill): Promise<Review> {
  const { skills } = caller;
  const { findings, capabilities } = await inspectServed(skills, skill);
  const overlap = overlapOf(skill, skills.corpus());
  const problems = [
    ...findings.map((finding) => findingProblem(skills, skill, finding)),
    ...(await loadingProblems(caller, () => findings)).filter(({ owner }) => owner?.id === skill.id),
    ...(overlap ? [overlapProblem(skills, skill, overlap)] : []),
  ];
  return {
    place: skill.location,
    source: sourceNamesIn(skills)(skill),
    commit: skills.provenance(skill.id)?.commit,
    listedTokens: estimateTokens(skillLine(skill)),
    findings: problems.sort(worstFirst).map(({ describe }) => describe()),
    capabilities,
  };
}
