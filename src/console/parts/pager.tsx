import { linkTo, route } from '../state/route.ts';
import { number } from './numbers.ts';

/** How many items come before the page that the address names. */
export const pageOffset = (): number => Math.max(0, Math.trunc(Number(route.value.offset)) || 0);

/** Links to the other pages of a list of `total` items. A list that fits one page has none. */
export function Pager({ total, pageSize }: { total: number; pageSize: number }) {
  const offset = pageOffset();
  if (offset === 0 && total <= pageSize) return null;
  const last = Math.max(0, Math.ceil(total / pageSize) - 1) * pageSize;
  const link = (label: string, to: number) =>
    to === offset ? (
      <span class="muted">{label}</span>
    ) : (
      <a href={linkTo({ ...route.value, offset: to ? String(to) : '' })}>{label}</a>
    );
  return (
    <nav class="pager" aria-label="Pages of the list">
      {link('First', 0)}
      {link('Previous', Math.min(last, Math.max(0, offset - pageSize)))}
      <span>
        {offset < total ? `${number(offset + 1)} to ${number(Math.min(total, offset + pageSize))}` : 'None'} of{' '}
        {number(total)}
      </span>
      {link('Next', Math.min(last, offset + pageSize))}
      {link('Last', last)}
    </nav>
  );
}
