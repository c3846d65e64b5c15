import { useEffect } from 'preact/hooks';
import type { SearchPage, SearchRow } from '../../server/console/search.ts';
import { Bar } from '../parts/figures.tsx';
import { Missing } from '../parts/notice.tsx';
import { queryOf, skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';
import { Row } from './row.tsx';
import { Verdict } from './verdict.tsx';

const FOUND_BY = { words: 'by words', meaning: 'by meaning', both: 'by words and meaning' };

export function Results({ query, opensBest, onOpened }: { query: string; opensBest: boolean; onOpened: () => void }) {
  const path = `console/search${queryOf({ q: query })}`;
  const reply = useReply<SearchPage>(path);
  const isCurrent = reply.path === path;
  useEffect(() => {
    if (!opensBest || !isCurrent) return;
    if (reply.data?.best) location.hash = skillLink(reply.data.best);
    onOpened();
  }, [opensBest, reply]);

  if (!reply.data) return <Missing reply={isCurrent ? reply : {}} />;
  const { results, suggestions, namesakes } = reply.data;
  const fitting = results.filter(({ id }) => suggestions.includes(id));
  const weak = results.filter(({ id }) => !suggestions.includes(id));
  return (
    <div class="list" key={reply.path} tabIndex={-1} aria-busy={!isCurrent}>
      <div role="status">
        <Verdict {...reply.data} />
      </div>
      <ol>
        {fitting.map((hit) => (
          <Hit key={hit.id} hit={hit} first={results[0]} fits />
        ))}
      </ol>
      {namesakes.length > 0 && <h2>Found by name only</h2>}
      <ul>
        {namesakes.map((skill, at) => (
          <Row key={skill.id} skill={skill} isTabStop={at === 0} />
        ))}
      </ul>
      {weak.length > 0 && <h2>{fitting.length > 0 ? 'Weaker matches' : 'The nearest skills, all weak'}</h2>}
      <ol>
        {weak.map((hit) => (
          <Hit key={hit.id} hit={hit} first={results[0]} />
        ))}
      </ol>
    </div>
  );
}

/** Only a skill that fits gets a score bar. Bars are relative, so the best of the others would get a full bar too. */
function Hit({ hit, first, fits }: { hit: SearchRow; first: SearchRow; fits?: boolean }) {
  const score = (
    <span class="score" title="Score">
      {fits && <Bar share={hit.score / first.score} />}
      {hit.score.toFixed(2)}
    </span>
  );
  return (
    <Row skill={hit} isTabStop={hit === first} words={hit.matchedWords} aside={score}>
      <span class={`words ${fits ? 'fits' : ''}`}>
        <small>Found {FOUND_BY[hit.foundBy ?? 'words']}</small>
        {hit.matchedWords.map((word) => (
          <span class="tag">{word}</span>
        ))}
      </span>
    </Row>
  );
}
