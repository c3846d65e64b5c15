import { CircleCheck, CircleSlash, Split } from 'lucide-preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Namesake } from '../../server/console/namesakes.ts';
import { Bar } from '../parts/figures.tsx';
import { Missing } from '../parts/notice.tsx';
import type { Hit, Ranking } from '../state/replies.ts';
import { skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';
import { Row } from './rows.tsx';

const MOST_RESULTS = 25;

export function Results({ query, opensBest, onOpened }: { query: string; opensBest: boolean; onOpened: () => void }) {
  const path = `search?${new URLSearchParams({ q: query, limit: String(MOST_RESULTS) })}`;
  const reply = useReply<Ranking>(path);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => list.current?.scrollTo(0, 0), [reply.path]);
  useEffect(() => {
    if (!opensBest || reply.path !== path) return;
    const best = reply.data?.decision.skill ?? reply.data?.results[0]?.id;
    if (best) location.hash = skillLink(best);
    onOpened();
  }, [opensBest, reply]);

  if (!reply.data) return <Missing reply={reply} />;
  const { results } = reply.data;
  return (
    <div class="list" ref={list} tabIndex={-1}>
      <div role="status">
        <Decision {...reply.data} />
      </div>
      <ol>
        {results.map((hit, at) => (
          <Row
            key={hit.id}
            skill={hit}
            isFirst={at === 0}
            words={hit.matchedWords}
            aside={
              <span class="score" title="Score">
                <Bar share={hit.score / results[0].score} />
                {hit.score.toFixed(2)}
              </span>
            }
          >
            <span class="words" title="The words of the request that count for this skill">
              {hit.matchedWords.map((word) => (
                <span class="tag">{word}</span>
              ))}
            </span>
          </Row>
        ))}
      </ol>
      {!/\s/.test(query.trim()) && <ByName part={query} ranked={results} />}
    </div>
  );
}

function ByName({ part, ranked }: { part: string; ranked: Hit[] }) {
  const { data } = useReply<{ skills: Namesake[] }>(`console/names?${new URLSearchParams({ q: part })}`);
  const others = data?.skills.filter(({ id }) => !ranked.some((hit) => hit.id === id));
  if (!others?.length) return null;
  return (
    <>
      <h2>Found by name only</h2>
      <ul>
        {others.map((skill, at) => (
          <Row key={skill.id} skill={skill} isFirst={at === 0} />
        ))}
      </ul>
    </>
  );
}

function Decision({ results, decision: { method, skill } }: Ranking) {
  if (skill) {
    return (
      <p class="decision sure">
        <CircleCheck size={16} />
        <strong>
          Routes to <a href={skillLink(skill)}>{skill}</a>
        </strong>
        {method === 'name' ? 'The request names it.' : 'It clearly leads, so no model is asked.'}
      </p>
    );
  }
  return results.length > 0 ? (
    <p class="decision">
      <Split size={16} />
      <strong>No clear leader</strong>A model would choose from the best of these.
    </p>
  ) : (
    <p class="decision">
      <CircleSlash size={16} />
      <strong>No skill fits</strong>An agent that searches for this finds nothing.
    </p>
  );
}
