import type { Skill } from '../catalog/skill.ts';
import type { SkillView } from './api.ts';

/** Remembers what `make` gives for a view until the catalog changes. Not for a steady view, which lags its revision. */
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
