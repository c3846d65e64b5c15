import { Pace } from '../pace.ts';
import { dayOf, DAYS_KEPT, increase, NO_TEXT, noCounts, type Tally } from './tally.ts';

export interface UsageReportOptions {
  /** How many UTC days to cover, today included. Default: 30. At most 90. */
  days?: number;
  /** The length of each list. Default: 20. */
  limit?: number;
}

/** The skills that a caller may see: a `SkillView`, or its list. */
export type VisibleSkills = readonly ReportedSkill[] | { list(): readonly ReportedSkill[] };

interface ReportedSkill {
  id: string;
  manualOnly?: boolean;
}

export interface SkillUsage {
  id: string;
  shown: number;
  loaded: number;
}

/** How often the prompt hook suggested a skill, and how often the model then loaded it. */
export interface SuggestionCounts {
  suggested: number;
  followed: number;
}

export interface UsageTotals {
  shown: number;
  loaded: number;
  unanswered: number;
}

/** The first `limit` items of `total`. */
export interface Top<Item> {
  total: number;
  items: Item[];
}

export interface UsageReport {
  totals: UsageTotals & { skills: number };
  /** Every day of the period, the oldest first. `day` is UTC, such as `2027-01-02`. */
  days: (UsageTotals & { day: string })[];
  /** Loaded at least once, the most often first. */
  mostUsed: Top<SkillUsage>;
  /** Neither shown, suggested nor loaded. No search offers a manual-only skill, so those are left out. */
  neverShown: Top<SkillUsage>;
  /** The most often shown first. */
  shownNeverLoaded: Top<SkillUsage>;
  /** Only the queries whose text was kept, the most frequent first. `totals.unanswered` counts them all. */
  unanswered: Top<{ query: string; count: number }>;
  /** The sums, and the skills that were suggested, the most often first. */
  suggestions: SuggestionCounts & Top<SuggestionCounts & { id: string }>;
}

/** A skill that is not among `visible` affects no figure. */
export async function reportOf(
  tally: Tally,
  visible: VisibleSkills,
  { days, limit }: Required<UsageReportOptions>,
): Promise<UsageReport> {
  const listed = 'list' in visible ? visible.list() : visible;
  const length = Math.min(days, DAYS_KEPT);
  const period = Array.from({ length }, (_, at) => dayOf(length - 1 - at));
  const pace = new Pace();
  const counted = new Set<string>();
  for (const day of period) {
    const { shown, loaded, suggested } = tally.get(day) ?? noCounts();
    for (const id of [...shown.keys(), ...loaded.keys(), ...suggested.keys()]) counted.add(id);
    if (pace.due) await pace.rest();
  }

  const used = new Map<string, SkillUsage>();
  const neverShown: Top<SkillUsage> = { total: 0, items: [] };
  for (const { id, manualOnly } of listed) {
    if (counted.has(id)) used.set(id, { id, shown: 0, loaded: 0 });
    else if (!manualOnly && neverShown.total++ < limit) neverShown.items.push({ id, shown: 0, loaded: 0 });
    if (pace.due) await pace.rest();
  }

  const queries = new Map<string, number>();
  const suggestions = new Map<string, SuggestionCounts & { id: string }>();
  const suggestionSums: SuggestionCounts = { suggested: 0, followed: 0 };
  const byDay: UsageReport['days'] = [];
  for (const day of period) {
    const sums = { day, shown: 0, loaded: 0, unanswered: 0 };
    const counts = tally.get(day) ?? noCounts();
    for (const event of ['shown', 'loaded'] as const) {
      for (const [id, count] of counts[event]) {
        const skill = used.get(id);
        if (!skill) continue;
        skill[event] += count;
        sums[event] += count;
      }
    }
    for (const event of ['suggested', 'followed'] as const) {
      for (const [id, count] of counts[event]) {
        if (!used.has(id)) continue;
        if (!suggestions.has(id)) suggestions.set(id, { id, suggested: 0, followed: 0 });
        suggestions.get(id)![event] += count;
        suggestionSums[event] += count;
      }
    }
    for (const [query, count] of counts.unanswered) {
      sums.unanswered += count;
      if (query !== NO_TEXT) increase(queries, query, count);
    }
    byDay.push(sums);
    if (pace.due) await pace.rest();
  }

  const sum = (event: keyof UsageTotals): number => byDay.reduce((total, day) => total + day[event], 0);
  const top = <Item>(items: Item[]): Top<Item> => ({ total: items.length, items: items.slice(0, limit) });
  const ranked = [...used.values()].sort((a, b) => b.loaded - a.loaded || b.shown - a.shown);
  return {
    totals: { skills: listed.length, shown: sum('shown'), loaded: sum('loaded'), unanswered: sum('unanswered') },
    days: byDay,
    mostUsed: top(ranked.filter(({ loaded }) => loaded > 0)),
    neverShown,
    shownNeverLoaded: top(ranked.filter(({ loaded, shown }) => loaded === 0 && shown > 0)),
    unanswered: top(Array.from(queries, ([query, count]) => ({ query, count })).sort((a, b) => b.count - a.count)),
    suggestions: { ...suggestionSums, ...top([...suggestions.values()].sort((a, b) => b.suggested - a.suggested)) },
  };
}
