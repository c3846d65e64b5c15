import { digestOf, withDigests } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { ListedFile } from '../../catalog/source.ts';
import type { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';

type JsonOf = (view: SkillView, skill: Skill, pace: Pace) => Promise<string>;
type Derive = (view: SkillView, skill: Skill, files: ListedFile[], pace: Pace) => Promise<string>;

/**
 * Caches the JSON that `derive` makes from a skill's files, for all callers, until one of the files changes. The files
 * are checked on each use, because a watcher can be late or off, and a client refuses a file whose digest is out of
 * date. The cache holds text because a parsed string can keep the whole file that it was cut from in memory.
 */
export function perSkill(derive: Derive): JsonOf {
  const kept = new WeakMap<Skill, { json: string; proof: (() => boolean) | string }>();
  return async (view, skill, pace) => {
    const before = kept.get(skill);
    if (typeof before?.proof === 'function' && before.proof()) return before.json;
    // Take the bundle first, so that an edit during the work invalidates the cached result.
    const { files: byPath, isUnchanged } = await view.bundle(skill.id);
    const files = [...byPath.values()];
    const proof = isUnchanged ?? digestOf(JSON.stringify(await withDigests(files)));
    if (proof === before?.proof) return before.json;
    const json = await derive(view, skill, files, pace);
    // A read can reload the catalog, and the id may then belong to another skill.
    if (view.get(skill.id) === skill) kept.set(skill, { json, proof });
    return json;
  };
}
