import { ChartColumn } from 'lucide-preact';
import type { SkillUsage, Top, UsageReport } from '../../usage/index.ts';
import { Bar, Figures } from '../parts/figures.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { number } from '../parts/numbers.ts';
import { linkTo, skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';
import { DailyChart } from './daily-chart.tsx';

/** Usage changes with every request of every agent, so the server announces none of it. */
const REFRESH_MS = 10_000;

const SHOWN = { field: 'shown', label: 'Shown', colour: '#94a3b8' } as const;
const LOADED = { field: 'loaded', label: 'Loaded', colour: '#14a898' } as const;
const UNANSWERED = { field: 'unanswered', label: 'Unanswered', colour: '#e8912d' } as const;

export function Usage() {
  const reply = useReply<{ report?: UsageReport }>('console/usage', { refreshMs: REFRESH_MS });
  const report = reply.data?.report;
  return (
    <div class="page">
      <h1>Usage</h1>
      <p class="lead">
        What agents were shown, what they loaded, and what they could not find
        {report && `, over the last ${report.days.length} days`}.
      </p>
      {!reply.data && <Missing reply={reply} />}
      {report && <Report {...report} />}
      {reply.data && !report && (
        <div class="card">
          <Notice icon={ChartColumn} title="Usage is not available.">
            This server does not record it, or you may not read it.
          </Notice>
        </div>
      )}
    </div>
  );
}

function Report({ totals, days, mostUsed, shownNeverLoaded, neverShown, unanswered }: UsageReport) {
  const skills = ({ total, items }: Top<SkillUsage>, field?: 'shown' | 'loaded'): Top<Line> => ({
    total,
    items: items.map((item) => ({ text: item.id, href: skillLink(item.id), count: field && item[field] })),
  });
  const queries = unanswered.items.map(({ query: q, count }) => ({
    text: q,
    href: linkTo({ page: 'skills', q }),
    count,
  }));
  const noQueries =
    totals.unanswered > 0 ? 'They are counted, but their text is not kept or not shared.' : 'None so far.';
  return (
    <>
      {totals.shown + totals.loaded + totals.unanswered === 0 && (
        <p class="lead">
          No agent has used a skill yet, and browsing here does not count.{' '}
          <a href={linkTo({ page: 'connect' })}>Connect a host</a> to begin.
        </p>
      )}
      <Figures
        figures={[
          { label: 'Shown in a search', value: totals.shown },
          { label: 'Loaded', value: totals.loaded },
          { label: 'Unanswered searches', value: totals.unanswered },
          { label: 'Skills in use', value: mostUsed.total, note: `of ${number(totals.skills)}` },
        ]}
      />
      <div class="panels">
        <DailyChart title="Shown and loaded" type="line" days={days} series={[SHOWN, LOADED]} />
        <DailyChart title="Searches that found nothing" type="bar" days={days} series={[UNANSWERED]} />
        <Ranking title="Most used" note="By times loaded." {...skills(mostUsed, 'loaded')} />
        <Ranking
          title="Unanswered"
          note="Skills that may be worth writing."
          {...unanswered}
          items={queries}
          empty={noQueries}
        />
        <Ranking
          title="Shown, never loaded"
          note="Found, and then passed over."
          {...skills(shownNeverLoaded, 'shown')}
        />
        <Ranking title="Never shown" note="No search has found these." {...skills(neverShown)} />
      </div>
    </>
  );
}

interface Line {
  text: string;
  href: string;
  count?: number;
}

function Ranking(props: Top<Line> & { title: string; note: string; empty?: string }) {
  const { title, note, total, items, empty = 'None so far.' } = props;
  return (
    <section class="card panel">
      <h2>
        {title} <span class="count">{number(total)}</span>
      </h2>
      <p class="muted">{items.length > 0 ? note : empty}</p>
      <ol class="ranking">
        {items.map(({ text, href, count }) => (
          <li key={text}>
            <a href={href}>{text}</a>
            {count && <Bar share={count / items[0].count!} />}
            {count && <small>{number(count)}</small>}
          </li>
        ))}
        {total > items.length && <li class="muted">and {number(total - items.length)} more</li>}
      </ol>
    </section>
  );
}
