import { digestOf, withDigests } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { ListedFile } from '../../catalog/source.ts';
import type { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';

type JsonOf = (view: SkillView, skill: Skill, pace: Pace) => Promise<string>;
type Derive = (view: SkillView, skill: Skill, files: ListedFile[], pace: Pace) => Promise<string>;

/**
 * Remembers the JSON that `derive` makes of a skill's files, for every caller, until one of them changes. That is
 * checked at each use, since a watcher hears late or is off, and a client refuses a file whose digest is out of date.
 * It is text because a parsed string can hold on to the whole file that it was cut from.
 */
export function perSkill(derive: Derive): JsonOf {
  const kept = new WeakMap<Skill, { json: string; proof: (() => boolean) | string }>();
  return async (view, skill, pace) => {
    const before = kept.get(skill);
    if (typeof before?.proof === 'function' && before.proof()) return before.json;
    // Taken first, so that an edit during the work spoils what is kept.
    const { files: byPath, isUnchanged } = await view.bundle(skill.id);
    const files = [...byPath.values()];
    const proof = isUnchanged ?? digestOf(JSON.stringify(await withDigests(files)));
    if (proof === before?.proof) return before.json;
    const json = await derive(view, skill, files, pace);
    // A read that reloads the catalog can leave the id to another skill.
    if (view.get(skill.id) === skill) kept.set(skill, { json, proof });
    return json;
  };
}
