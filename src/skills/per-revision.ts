import type { Skill } from '../catalog/skill.ts';
import type { SkillView } from './api.ts';

/**
 * Caches the result of `make` for each view until the catalog changes. Do not use it with a steady view, whose snapshot
 * can be older than its `revision`.
 */
export function perRevision<Value>(make: (view: SkillView) => Value): (view: SkillView) => Value {
  const kept = new WeakMap<SkillView, { revision: number; value: Value }>();
  return (view) => {
    const { revision } = view;
    if (kept.get(view)?.revision !== revision) kept.set(view, { revision, value: make(view) });
    return kept.get(view)!.value;
  };
}

/** A cached `view.list()`, which otherwise passes over the whole catalog on each call. */
export const listOf = perRevision((view): readonly Skill[] => view.list());
