import { CircleCheck } from 'lucide-preact';
import type { ProblemPage } from '../../server/console/problems.ts';
import { Finding, SeverityIcon } from '../parts/finding.tsx';
import { More } from '../parts/more.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { number } from '../parts/numbers.ts';
import { linkTo, route, skillLink } from '../state/route.ts';
import { useStore } from '../state/store.ts';
import { useReply } from '../state/use-reply.ts';

const useProblems = (code: string, offset: number) =>
  useReply<ProblemPage>(`console/problems?${new URLSearchParams({ code, offset: String(offset) })}`);

export function Problems() {
  const { code = '' } = useStore(route);
  const reply = useProblems(code, 0);
  const page = reply.data;
  return (
    <div class="page">
      <h1>Problems</h1>
      <p class="lead">
        What went wrong in loading the catalog. Each skill's own findings go further, and <code>skillway check</code>{' '}
        lists them all.
      </p>
      {!page && <Missing reply={reply} />}
      {page?.kinds.length === 0 && (
        <div class="card">
          <Notice icon={CircleCheck} title="Every skill loaded cleanly." />
        </div>
      )}
      {page && page.kinds.length > 0 && (
        <div class="sided">
          <nav class="choices" aria-label="Kinds of problem">
            <a href={linkTo({ page: 'problems' })} aria-current={!code}>
              All <small>{number(page.kinds.reduce((sum, { count }) => sum + count, 0))}</small>
            </a>
            {page.kinds.map((kind) => (
              <a key={kind.code} href={linkTo({ page: 'problems', code: kind.code })} aria-current={kind.code === code}>
                <SeverityIcon severity={kind.severity} /> {kind.code} <small>{number(kind.count)}</small>
              </a>
            ))}
          </nav>
          {page.problems.length === 0 ? (
            <Notice icon={CircleCheck} title="No problem of this kind is left." />
          ) : (
            <ul class="card" key={reply.path}>
              <Rows page={page} code={code} />
            </ul>
          )}
        </div>
      )}
    </div>
  );
}

function Rows({ page: { problems, nextOffset }, code }: { page: ProblemPage; code: string }) {
  return (
    <>
      {problems.map((problem) => (
        <Finding finding={problem} href={problem.skill && skillLink(problem.skill, { tab: 'findings' })} />
      ))}
      {nextOffset && (
        <More>
          <LaterRows code={code} offset={nextOffset} />
        </More>
      )}
    </>
  );
}

function LaterRows({ code, offset }: { code: string; offset: number }) {
  const reply = useProblems(code, offset);
  if (reply.data) return <Rows page={reply.data} code={code} />;
  return (
    <li>
      <Missing reply={reply} />
    </li>
  );
}
