import { SkillwayError } from '../../errors.ts';

/** Indexes definitions by a key that must be unique. */
export function indexBy<Item>(items: readonly Item[], keyOf: (item: Item) => string, kind: string): Map<string, Item> {
  const index = new Map<string, Item>();
  for (const item of items) {
    const key = keyOf(item);
    if (index.has(key))
      throw new SkillwayError('duplicate-definition', `The ${kind} "${key}" is defined twice.`, {
        hint: 'Rename one of them.',
      });
    index.set(key, item);
  }
  return index;
}
