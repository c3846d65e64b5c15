import type { Skill } from '../../catalog/skill.ts';
import type { Finding } from '../../check/finding.ts';
import type { Diagnostic } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import { listOf } from '../../skills/per-revision.ts';
import type { ConsoleCaller } from './caller.ts';
import {
  findingProblem,
  loadingProblem,
  type NotedProblem,
  overlapProblem,
  type Problem,
  worstFirst,
} from '../../survey/problem.ts';

interface ProblemKind extends Pick<Diagnostic, 'code' | 'severity'> {
  count: number;
}

export interface ProblemPage {
  /** Of the whole catalog: the worst first, then the most frequent. */
  kinds: ProblemKind[];
  /** How many there are of the kind that was asked for. */
  total: number;
  /** The worst first. */
  problems: Problem[];
  /** While the skills are still being inspected, the share that is done. */
  progress?: number;
}

/** The errors from loading, except those that `findingsOf` reports better for a skill that is served. */
export async function loadingProblems(
  caller: ConsoleCaller,
  findingsOf: (skill: Skill) => Finding[] | undefined = () => undefined,
): Promise<(NotedProblem & { owner?: Skill })[]> {
  const problems = [];
  const pace = new Pace();
  for (const diagnostic of await caller.diagnostics()) {
    const problem = loadingProblem(caller.skills, diagnostic);
    if (problem && !(problem.owner && findingsOf(problem.owner)?.some(({ code }) => code === problem.code)))
      problems.push(problem);
    if (pace.due) await pace.rest();
  }
  return problems;
}

/** One page of the catalog's problems, of one `code` if it is given. */
export async function problemPage(
  caller: ConsoleCaller,
  code: string | undefined,
  { offset, limit }: { offset: number; limit: number },
): Promise<ProblemPage> {
  const { skills, survey } = caller;
  const progress = await survey.update();
  const all: NotedProblem[] = await loadingProblems(caller, (skill) => survey.findingsOf(skill));
  const pace = new Pace();
  for (const skill of listOf(skills)) {
    for (const finding of survey.findingsOf(skill) ?? []) all.push(findingProblem(skills, skill, finding));
    const overlap = survey.overlapOf(skill);
    if (overlap && skills.get(overlap.rival.id) === overlap.rival) {
      const { rival, request } = overlap;
      const isListedUnderRival = !request && rival.id < skill.id && survey.overlapOf(rival)?.rival === skill;
      if (!isListedUnderRival) all.push(overlapProblem(skills, skill, overlap));
    }
    if (pace.due) await pace.rest();
  }
  all.sort(worstFirst);

  const kinds = new Map<string, ProblemKind & { gravity: number }>();
  for (const { code, severity, gravity } of all) {
    if (!kinds.has(code)) kinds.set(code, { code, severity, gravity, count: 0 });
    kinds.get(code)!.count++;
  }
  const wanted = code ? all.filter((each) => each.code === code) : all;
  return {
    kinds: [...kinds.values()]
      .sort((a, b) => worstFirst(a, b) || b.count - a.count)
      .map(({ code, severity, count }) => ({ code, severity, count })),
    total: wanted.length,
    problems: wanted.slice(offset, offset + limit).map(({ describe }) => describe()),
    progress,
  };
}
