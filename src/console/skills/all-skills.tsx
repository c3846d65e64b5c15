import { Library } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SkillGroups, SkillPage } from '../../server/console/skill-list.ts';
import { Missing, Notice } from '../parts/notice.tsx';
import { counted } from '../parts/numbers.ts';
import { linkTo, queryOf, route } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';
import { Filters } from './filters.tsx';
import { Row } from './row.tsx';

/** Rows in one request. */
const PAGE_SIZE = 100;
/** Rows that are drawn above and below those in view. */
const SPARE_ROWS = 12;

interface RowRange {
  first: number;
  end: number;
}

/** The catalog, or the part of it that the address names. */
export function AllSkills() {
  const { source, folder } = route.value;
  const filter = queryOf({ source, folder });
  const groups = useReply<SkillGroups>(`console/groups${filter}`);
  if (!groups.data) return <Missing reply={groups} />;
  const { total } = groups.data;
  return (
    <>
      <div class="list-head">
        <h2>{counted(total, 'skill')}</h2>
        <Filters {...groups.data} />
      </div>
      {total > 0 ? (
        <RowsInView key={filter} total={total} />
      ) : filter ? (
        <Notice icon={Library} title="No skill is in this source or folder.">
          <a href={linkTo({ page: 'skills' })}>Show all skills</a>
        </Notice>
      ) : (
        <Notice icon={Library} title="There are no skills to show.">
          If this is your server, run <code>skillway new NAME --dir FOLDER</code> with the folder that it serves, and
          see <a href={linkTo({ page: 'problems' })}>Problems</a> for skills that did not load. Otherwise, ask its owner
          for access.
        </Notice>
      )}
    </>
  );
}

/** Fetches and draws only the rows in view, so the list costs the same at any depth. All rows have one height. */
function RowsInView({ total }: { total: number }) {
  const list = useRef<HTMLDivElement>(null);
  const [{ first, end }, setRange] = useState<RowRange>({ first: 0, end: 0 });

  function measure(): void {
    const { scrollTop, clientHeight, firstElementChild } = list.current!;
    const rowHeight = firstElementChild!.clientHeight / total;
    if (rowHeight === 0) return;
    const first = Math.max(0, Math.floor(scrollTop / rowHeight) - SPARE_ROWS);
    const end = Math.min(total, Math.ceil((scrollTop + clientHeight) / rowHeight) + SPARE_ROWS);
    // Move the focus to the list before its row is removed, so that the keys go on scrolling.
    const focused = Number(document.activeElement?.closest('.rows li')?.ariaPosInSet ?? NaN) - 1;
    if (focused < first || focused >= end) list.current!.focus({ preventScroll: true });
    setRange((old) => (old.first === first && old.end === end ? old : { first, end }));
  }
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(list.current!);
    return () => observer.disconnect();
  }, [total]);

  const offsets: number[] = [];
  for (let offset = first - (first % PAGE_SIZE); offset < end; offset += PAGE_SIZE) offsets.push(offset);
  return (
    <div class="list" ref={list} tabIndex={-1} onScroll={measure}>
      <ul class="rows" style={{ '--total': total }}>
        {offsets.map((offset) => (
          <PageOfRows key={offset} {...{ offset, first, end, total }} />
        ))}
      </ul>
    </div>
  );
}

function PageOfRows({ offset, first, end, total }: RowRange & { offset: number; total: number }) {
  const { source, folder } = route.value;
  const reply = useReply<SkillPage>(`console/skills${queryOf({ source, folder, offset, limit: PAGE_SIZE })}`);
  const start = Math.max(first, offset);
  const firstInView = first && first + SPARE_ROWS;
  if (!reply.data) {
    return (
      <li style={{ '--index': Math.max(start, firstInView) }}>
        <Missing reply={reply} />
      </li>
    );
  }
  return (
    <>
      {reply.data.skills.slice(start - offset, end - offset).map((skill, at) => (
        <Row
          key={skill.id}
          skill={skill}
          position={{ index: start + at, total }}
          isTabStop={start + at === firstInView}
        />
      ))}
    </>
  );
}
