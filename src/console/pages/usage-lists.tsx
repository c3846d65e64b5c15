import type { UsagePage } from '../../server/console/usage.ts';
import type { SkillUsage, Top, UsageReport } from '../../usage/index.ts';
import { Bar } from '../parts/figures.tsx';
import { number } from '../parts/numbers.ts';
import { linkTo, skillLink } from '../state/route.ts';

interface Line {
  text: string;
  href: string;
  count?: number;
  remark?: string;
}

interface ListProps extends Top<Line> {
  /** Identifies the list in the page's URL. */
  name: string;
  title: string;
  note: string;
  /** The figure beside the title. Default: the list's length. */
  figure?: number;
}

const WHY_NO_TEXT: Record<NonNullable<UsagePage['missingQueries']>, string> = {
  'not-kept': 'A query can be private, so they are only counted. Start the server with --keep-queries to list them.',
  'not-shared': 'Anyone can reach this server, so their text is shown only by "skillway stats" on the server.',
  partly: 'Some were only counted: they came before --keep-queries, or past the limit for their day.',
};

export function listsOf(report: UsageReport, missingQueries: UsagePage['missingQueries']): ListProps[] {
  const { totals, mostUsed, shownNeverLoaded, neverShown, unanswered, suggestions } = report;
  const skills = ({ total, items }: Top<SkillUsage>, field?: 'shown' | 'loaded'): Top<Line> => ({
    total,
    items: items.map((item) => ({ text: item.id, href: skillLink(item.id), count: field && item[field] })),
  });
  const suggested: ListProps = {
    name: 'suggested',
    title: 'Suggested by the prompt hook',
    note: 'By times suggested.',
    total: suggestions.total,
    items: suggestions.items.map(({ id, suggested, followed }) => ({
      text: id,
      href: skillLink(id),
      count: suggested,
      remark: `${number(followed)} loaded`,
    })),
  };
  return [
    { name: 'most-used', title: 'Most used', note: 'By times loaded.', ...skills(mostUsed, 'loaded') },
    {
      name: 'unanswered',
      title: 'Unanswered',
      note: `Searches that no skill fitted. ${missingQueries ? WHY_NO_TEXT[missingQueries] : ''}`,
      figure: totals.unanswered,
      total: unanswered.total,
      items: unanswered.items.map(({ query: q, count }) => ({ text: q, href: linkTo({ page: 'skills', q }), count })),
    },
    ...(suggested.total > 0 ? [suggested] : []),
    {
      name: 'never-loaded',
      title: 'Shown, never loaded',
      note: 'Found, and then passed over.',
      ...skills(shownNeverLoaded, 'shown'),
    },
    { name: 'never-shown', title: 'Never shown', note: 'No search has found these.', ...skills(neverShown) },
  ];
}

export function UsageList(props: ListProps & { hasLinkToAll?: boolean }) {
  const { name, title, note, total, figure = total, items, hasLinkToAll } = props;
  return (
    <section class="card panel">
      <h2>
        {title} <span class="count">{number(figure)}</span>
      </h2>
      <p class="muted">{figure > 0 ? note : 'None so far.'}</p>
      <ol class="ranking">
        {items.map(({ text, href, count, remark }) => (
          <li key={text}>
            <a href={href}>{text}</a>
            {remark && <small>{remark}</small>}
            {Boolean(count) && <Bar share={count! / items[0].count!} />}
            {Boolean(count) && <small>{number(count!)}</small>}
          </li>
        ))}
      </ol>
      {hasLinkToAll && total > items.length && (
        <a class="show-all" href={linkTo({ page: 'usage', list: name })}>
          Show all {number(total)}
        </a>
      )}
    </section>
  );
}
