import { CircleCheck } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { ProblemPage } from '../../server/console/problems.ts';
import { Choices } from '../parts/choices.tsx';
import { Finding, SeverityIcon } from '../parts/finding.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { number } from '../parts/numbers.ts';
import { pageOffset, Pager } from '../parts/pager.tsx';
import { linkTo, queryOf, route, skillLink } from '../state/route.ts';
import { useStore } from '../state/store.ts';
import { useReply } from '../state/use-reply.ts';

const PAGE_SIZE = 50;
const PROGRESS_MS = 1000;

export function Problems() {
  const { code = '' } = useStore(route);
  const [isUnfinished, setUnfinished] = useState(false);
  const path = `console/problems${queryOf({ code, offset: pageOffset(), limit: PAGE_SIZE })}`;
  const reply = useReply<ProblemPage>(path, { refreshMs: isUnfinished ? PROGRESS_MS : undefined });
  const page = reply.data;
  if (page && isUnfinished !== (page.progress !== undefined)) setUnfinished(!isUnfinished);
  return (
    <div class="page">
      <h1>Problems</h1>
      <p class="lead">
        What keeps a skill from being served, what <code>skillway check</code> finds in the others, and which skills
        compete for the same requests. The worst come first.
        {page?.progress !== undefined && (
          <span role="status">
            {' '}
            The server is still inspecting the skills: {Math.floor(page.progress * 100)}% done.
          </span>
        )}
      </p>
      {!page && <Missing reply={reply} />}
      {page?.kinds.length === 0 && !isUnfinished && (
        <div class="card">
          <Notice icon={CircleCheck} title="No problem was found." />
        </div>
      )}
      {page && page.kinds.length > 0 && (
        <div class="sided">
          <Choices label="Kinds of problem" chosen={code}>
            <a href={linkTo({ page: 'problems' })} aria-current={!code}>
              All <small>{number(page.kinds.reduce((sum, { count }) => sum + count, 0))}</small>
            </a>
            {page.kinds.map((kind) => (
              <a key={kind.code} href={linkTo({ page: 'problems', code: kind.code })} aria-current={kind.code === code}>
                <SeverityIcon severity={kind.severity} /> {kind.code} <small>{number(kind.count)}</small>
              </a>
            ))}
          </Choices>
          <div>
            {page.total === 0 ? (
              !isUnfinished && <Notice icon={CircleCheck} title="No problem of this kind is left." />
            ) : (
              <ul class="card">
                {page.problems.map((problem) => (
                  <Finding finding={problem} href={problem.skill && skillLink(problem.skill, { tab: 'findings' })} />
                ))}
              </ul>
            )}
            <Pager total={page.total} pageSize={PAGE_SIZE} />
          </div>
        </div>
      )}
    </div>
  );
}
