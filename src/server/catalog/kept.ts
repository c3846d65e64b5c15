// What is worked out from a catalog, kept for as long as it is true.
import { digestOf } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { type FolderStamp, isUnchanged, stampFolder } from './folder-stamp.ts';

/** Remembers what `make` gives for a view until the catalog changes. A steady view would never be asked twice. */
export function perRevision<Value>(make: (view: SkillView) => Value): (view: SkillView) => Value {
  const kept = new WeakMap<SkillView, { revision: number; value: Value }>();
  return (view) => {
    const { revision } = view;
    if (kept.get(view)?.revision !== revision) kept.set(view, { revision, value: make(view) });
    return kept.get(view)!.value;
  };
}

/** `view.list()`, which is a pass over the whole catalog, for a caller that wants little of it. */
export const listOf = perRevision((view): readonly Skill[] => view.list());

type Derive = (view: SkillView, skill: Skill, pace: Pace) => Promise<string>;

/**
 * Remembers the JSON that `derive` makes of a skill's files, for every caller, until one of them changes. That is
 * checked at each use, since a watcher hears late or is off, and a client refuses a file whose digest is out of date.
 * It is text because a parsed string can hold on to the whole file that it was cut from.
 */
export function perSkill(derive: Derive): Derive {
  const kept = new WeakMap<Skill, { json: string; stamp: FolderStamp | string }>();
  return async (view, skill, pace) => {
    const before = kept.get(skill);
    if (typeof before?.stamp === 'object' && (await isUnchanged(skill.path, before.stamp, pace))) return before.json;
    // Taken first, so that an edit during the work spoils what is kept.
    const stamp =
      (skill.path !== skill.location && (await stampFolder(skill.path, pace))) ||
      digestOf(JSON.stringify(await view.files(skill.id)));
    if (stamp === before?.stamp) return before.json;
    const json = await derive(view, skill, pace);
    // A read that reloads the catalog can leave the id to another skill.
    if (view.get(skill.id) === skill) kept.set(skill, { json, stamp });
    return json;
  };
}
