// Ways through a long list that do not hold up other requests.
import type { Skill } from '../../catalog/skill.ts';
import { Pace } from '../../pace.ts';

/** Reading the clock would cost more than most tests do. */
const ITEMS_A_LOOK = 256;

/** The place of the first skill whose id is not before `id`, in a list that is sorted by id. */
export function placeOf(skills: readonly Skill[], id: string): number {
  let [low, high] = [0, skills.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (skills[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `filter`, with pauses. */
export async function sift<Item>(items: readonly Item[], test: (item: Item, at: number) => boolean): Promise<Item[]> {
  const pace = new Pace();
  const found: Item[] = [];
  for (let at = 0; at < items.length; at++) {
    if (test(items[at], at)) found.push(items[at]);
    if (at % ITEMS_A_LOOK === 0 && pace.due) await pace.rest();
  }
  return found;
}
