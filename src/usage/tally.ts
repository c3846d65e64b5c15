/** `suggested` counts the prompt hook's suggestions, and `followed` those after which the skill was loaded. */
export const EVENTS = ['shown', 'loaded', 'unanswered', 'suggested', 'followed'] as const;

/** Counts by skill id; for `unanswered`, by query, where those whose text is not kept count under `NO_TEXT`. */
export type Counts = Record<(typeof EVENTS)[number], Map<string, number>>;

/** Counts by UTC day, such as `2027-01-02`. */
export type Tally = Map<string, Counts>;

export const NO_TEXT = '';
export const DAYS_KEPT = 90;
/** Further queries of a day are counted without their text. */
export const MOST_QUERIES_A_DAY = 500;

/** Where a tally is kept. Several processes may share one. */
export interface UsageStore {
  /** Names the store to a person, without credentials. */
  readonly label: string;
  add(tally: Tally): Promise<void>;
  /** Gives at least the days from `firstDay` on. */
  read(firstDay: string): Promise<Tally>;
  close?(): Promise<void>;
}

export function dayOf(daysAgo = 0): string {
  return new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);
}

export function oldestDayKept(): string {
  return dayOf(DAYS_KEPT - 1);
}

export function noCounts(): Counts {
  return { shown: new Map(), loaded: new Map(), unanswered: new Map(), suggested: new Map(), followed: new Map() };
}

export function increase(counts: Map<string, number>, key: string, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

export function increaseQuery(queries: Map<string, number>, query: string, by = 1): void {
  const hasRoom = queries.size - Number(queries.has(NO_TEXT)) < MOST_QUERIES_A_DAY;
  increase(queries, hasRoom || queries.has(query) ? query : NO_TEXT, by);
}

/** Adds one day's counts to a tally, unless that day is too old to keep. */
export function addDay(
  tally: Tally,
  day: string,
  more: Partial<Record<keyof Counts, Iterable<[string, number]>>>,
): void {
  if (day < oldestDayKept()) return;
  const counts = tally.get(day) ?? noCounts();
  tally.set(day, counts);
  for (const event of EVENTS) {
    const add = event === 'unanswered' ? increaseQuery : increase;
    for (const [key, count] of more[event] ?? []) add(counts[event], key, count);
  }
}
