import { SkillwayError } from '../../errors.ts';
import type { Top, UsageReport } from '../../usage/index.ts';
import type { ConsoleCaller } from './caller.ts';

export interface UsagePage {
  /** Each of its lists holds the one page that was asked for. */
  report: UsageReport;
  /** Why some unanswered searches are counted and not listed. */
  missingQueries?: 'not-kept' | 'not-shared' | 'partly';
}

/** Nothing when usage is off, or the caller may not read it. */
export async function usagePage(
  caller: ConsoleCaller,
  { offset, limit }: { offset: number; limit: number },
): Promise<UsagePage | undefined> {
  const { skills, usage, mayReadQueries } = caller;
  if (!usage) return undefined;
  const whole = await usage.report(skills, { limit: Infinity }).catch((cause: unknown) => {
    // The store's own error message names its file or its database, so callers do not get it.
    const hint = 'Run "skillway stats" on the server for the reason.';
    throw new SkillwayError('usage-unreadable', 'The usage figures cannot be read now.', { cause, hint });
  });
  const page = <List extends Top<unknown>>(list: List): List => ({
    ...list,
    items: list.items.slice(offset, offset + limit),
  });
  const unanswered = mayReadQueries ? whole.unanswered : { total: 0, items: [] };
  const listed = unanswered.items.reduce((sum, { count }) => sum + count, 0);
  const reason = !usage.keepsQueries ? 'not-kept' : mayReadQueries ? 'partly' : 'not-shared';
  return {
    report: {
      ...whole,
      mostUsed: page(whole.mostUsed),
      shownNeverLoaded: page(whole.shownNeverLoaded),
      neverShown: page(whole.neverShown),
      suggestions: page(whole.suggestions),
      unanswered: page(unanswered),
    },
    missingQueries: listed < whole.totals.unanswered ? reason : undefined,
  };
}
