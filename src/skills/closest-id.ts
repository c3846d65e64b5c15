import { closest, distance } from 'fastest-levenshtein';

/** Comparing with every id of a large catalog would hold up other requests. */
const MOST_COMPARED = 500;

/** The id that was probably meant, if one is near enough. */
export function closestId(typed: string, ids: Iterable<string>, accept: (id: string) => boolean): string | undefined {
  const wanted = typed.toLowerCase();
  const reach = Math.ceil(wanted.length / 3);
  const bySharedEnds: string[][] = [];
  for (const id of ids) {
    if (Math.abs(id.length - wanted.length) <= reach) (bySharedEnds[sharedEnds(id, wanted)] ??= []).push(id);
  }
  const alike: string[] = [];
  for (const group of bySharedEnds.toReversed()) {
    for (const id of group ?? []) if (alike.length < MOST_COMPARED && accept(id)) alike.push(id);
  }
  const nearest = alike.length > 0 ? closest(wanted, alike) : undefined;
  return nearest && distance(wanted, nearest) <= reach ? nearest : undefined;
}

/** How many characters two texts share at their start and at their end. One typo changes this count very little. */
function sharedEnds(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < most && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  while (start + end < most && a.charCodeAt(a.length - 1 - end) === b.charCodeAt(b.length - 1 - end)) end++;
  return start + end;
}
