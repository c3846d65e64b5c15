import { ArrowLeft, ChartColumn } from 'lucide-preact';
import type { UsagePage } from '../../server/console/usage.ts';
import type { UsageReport } from '../../usage/index.ts';
import { Figures } from '../parts/figures.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { number } from '../parts/numbers.ts';
import { pageOffset, Pager } from '../parts/pager.tsx';
import { linkTo, queryOf, route } from '../state/route.ts';
import { useStore } from '../state/store.ts';
import { useReply } from '../state/use-reply.ts';
import { DailyChart } from './daily-chart.tsx';
import { listsOf, UsageList } from './usage-lists.tsx';

/** Usage changes with every request of every agent, so the server announces none of it. */
const REFRESH_MS = 10_000;
const [PANEL_LENGTH, PAGE_SIZE] = [10, 200];

const SHOWN = { field: 'shown', label: 'Shown', colour: '#94a3b8' } as const;
const LOADED = { field: 'loaded', label: 'Loaded', colour: '#14a898' } as const;
const UNANSWERED = { field: 'unanswered', label: 'Unanswered', colour: '#e8912d' } as const;

export function Usage() {
  const { list } = useStore(route);
  const path = `console/usage${queryOf(list ? { offset: pageOffset(), limit: PAGE_SIZE } : { limit: PANEL_LENGTH })}`;
  const reply = useReply<Partial<UsagePage>>(path, { refreshMs: REFRESH_MS });
  const { report, missingQueries } = reply.data ?? {};
  const lists = report && listsOf(report, missingQueries);
  const whole = lists?.find(({ name }) => name === list);
  return (
    <div class="page">
      <h1>Usage</h1>
      <p class="lead">
        What agents were shown, what they loaded, and what they could not find
        {report && `, over the last ${report.days.length} days`}.
      </p>
      {!reply.data || reply.path !== path ? (
        <Missing reply={reply} />
      ) : !lists ? (
        <div class="card">
          <Notice icon={ChartColumn} title="Usage is not available.">
            This server does not record it, or you may not read it.
          </Notice>
        </div>
      ) : whole ? (
        <>
          <a class="up" href={linkTo({ page: 'usage' })}>
            <ArrowLeft size={15} /> All usage
          </a>
          <UsageList {...whole} />
          <Pager total={whole.total} pageSize={PAGE_SIZE} />
        </>
      ) : (
        <>
          <Totals {...report} />
          <div class="panels">
            <DailyChart title="Shown and loaded" type="line" days={report.days} series={[SHOWN, LOADED]} />
            <DailyChart title="Searches that found nothing" type="bar" days={report.days} series={[UNANSWERED]} />
            {lists.map((each) => (
              <UsageList key={each.name} {...each} hasLinkToAll />
            ))}
          </div>
        </>
      )}
    </div>
  );
}

function Totals({ totals, mostUsed, suggestions }: UsageReport) {
  const { suggested, followed } = suggestions;
  return (
    <>
      {totals.shown + totals.loaded + totals.unanswered + suggested === 0 && (
        <p class="lead">
          No agent has used a skill yet, and browsing here does not count.{' '}
          <a href={linkTo({ page: 'connect' })}>Connect a host</a> to begin.
        </p>
      )}
      <Figures
        figures={[
          { label: 'Shown in a search', value: totals.shown },
          ...(suggested > 0
            ? [{ label: 'Suggested by the hook', value: suggested, note: `(${number(followed)} then loaded)` }]
            : []),
          { label: 'Loaded', value: totals.loaded },
          { label: 'Unanswered searches', value: totals.unanswered },
          { label: 'Skills in use', value: mostUsed.total, note: `of ${number(totals.skills)}` },
        ]}
      />
    </>
  );
}
