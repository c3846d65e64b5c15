import type { Skill } from '../../catalog/skill.ts';
import type { SkillwayError } from '../../errors.ts';
import type { Pace } from '../../pace.ts';
import { isOfOneSkill } from './source-failures.ts';

/**
 * Enough concurrency to hide the waits for a source or for the SDK's hashing. More would delay other requests, since
 * each skill can take a time slice of its own.
 */
const SKILLS_AT_ONCE = 4;

type SkillResult<Value> = { skill: Skill; value: Value } | { skill: Skill; fault: SkillwayError };

/**
 * Yields the result of `work` for each skill, in order. A skill that has just gone, or is over a limit, does not fail
 * the list.
 */
export async function* eachSkill<Value>(
  skills: readonly Skill[],
  work: (skill: Skill) => Promise<Value>,
  pace: Pace,
): AsyncGenerator<SkillResult<Value>> {
  const outcomeOf = (skill: Skill): Promise<SkillResult<Value>> =>
    work(skill).then(
      (value) => ({ skill, value }),
      (fault: unknown) => (isOfOneSkill(fault) ? { skill, fault } : Promise.reject(fault)),
    );
  for (let at = 0; at < skills.length; at += SKILLS_AT_ONCE) {
    for (const outcome of await Promise.all(skills.slice(at, at + SKILLS_AT_ONCE).map(outcomeOf))) yield outcome;
    if (pace.due) await pace.rest();
  }
}
