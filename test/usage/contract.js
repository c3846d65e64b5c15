import { openUsage } from '../../src/usage/index.ts';
import { describe, expect, it, onTestFinished, vi } from 'vitest';

export const listed = (...ids) => ids.map((id) => ({ id }));

/** What one process records in its life. */
export async function record(options, work) {
  const usage = openUsage(options);
  work(usage);
  await usage.close();
}

export function reportAt(to, skills, options) {
  const usage = openUsage({ to });
  return usage.report(skills, options).finally(() => usage.close());
}

/** What every usage store must do. `newPlace` gives an empty one. */
export function describeUsageStore(kind, newPlace) {
  describe(`usage in ${kind}`, () => {
    it('sums up what several recorders saw', async () => {
      const to = await newPlace();
      const work = (usage) => {
        usage.shown(['tides', 'bread', '__proto__']);
        usage.loaded('tides');
        usage.unanswered('mend a sail');
      };
      await Promise.all([1, 2, 3].map(() => record({ to }, work)));
      const report = await reportAt(to, [...listed('bread', 'knots', 'tides'), { id: 'deploy', manualOnly: true }]);
      expect(report).toMatchObject({
        totals: { skills: 4, shown: 6, loaded: 3, unanswered: 3 },
        mostUsed: { total: 1, items: [{ id: 'tides', shown: 3, loaded: 3 }] },
        shownNeverLoaded: { total: 1, items: [{ id: 'bread', shown: 3 }] },
        neverShown: { total: 1, items: [{ id: 'knots' }] },
        unanswered: { total: 0, items: [] },
      });
    });

    it("counts the prompt hook's suggestions, and one load soon after each as following it", async () => {
      const to = await newPlace();
      onTestFinished(() => vi.useRealTimers());
      vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-05-01T08:00Z') });
      await record({ to }, (usage) => {
        usage.suggested(['tides', 'knots', 'payroll']);
        usage.loaded('tides');
        usage.loaded('tides');
        usage.suggested(['tides']);
        vi.setSystemTime('2026-05-01T09:00Z');
        usage.loaded('tides');
      });
      expect(await reportAt(to, listed('bread', 'knots', 'tides'))).toMatchObject({
        suggestions: {
          suggested: 3,
          followed: 1,
          items: [
            { id: 'tides', suggested: 2, followed: 1 },
            { id: 'knots', suggested: 1, followed: 0 },
          ],
        },
        neverShown: { items: [{ id: 'bread' }] },
        shownNeverLoaded: { total: 0 },
      });
    });

    it('shows no trace of a skill that the caller may not see', async () => {
      const [to, empty] = [await newPlace(), await newPlace()];
      await record({ to }, (usage) => (usage.shown(['payroll']), usage.loaded('payroll')));
      expect(await reportAt(to, listed('tides'))).toEqual(await reportAt(empty, listed('tides')));
    });

    it('counts by day, for 90 days', async () => {
      const to = await newPlace();
      onTestFinished(() => vi.useRealTimers());
      for (const day of ['2026-01-01', '2026-05-01', '2026-05-03']) {
        vi.useFakeTimers({ toFake: ['Date'], now: new Date(`${day}T23:59Z`) });
        await record({ to }, (usage) => usage.loaded('tides'));
      }
      const { days } = await reportAt(to, listed('tides'), { days: 3 });
      expect(days.map(({ day, loaded }) => `${day} ${loaded}`)).toEqual([
        '2026-05-01 1',
        '2026-05-02 0',
        '2026-05-03 1',
      ]);
      vi.setSystemTime('2026-01-02');
      expect((await reportAt(to, listed('tides'))).totals.loaded).toBe(0);
    });

    it('keeps queries on request: short, on one line, and 500 a day', async () => {
      const to = await newPlace();
      await record({ to, keepQueries: true }, (usage) => {
        for (const query of [' mend\na \0sail ', 'mend a sail', `${'x'.repeat(199)}🌊 and more`])
          usage.unanswered(query);
      });
      for (const batch of ['a', 'b']) {
        await record({ to, keepQueries: true }, (usage) => {
          usage.unanswered('mend a sail');
          for (let n = 0; n < 400; n++) usage.unanswered(batch + n);
        });
      }
      const { totals, unanswered } = await reportAt(to, [], { limit: 500 });
      expect([totals.unanswered, unanswered.total]).toEqual([805, 500]);
      expect(unanswered.items[0]).toEqual({ query: 'mend a sail', count: 4 });
      expect(unanswered.items).toContainEqual({ query: `${'x'.repeat(199)}\ufffd`, count: 1 });
    });
  });
}
