import { CircleCheck, CircleSlash } from 'lucide-preact';
import type { SearchPage } from '../../server/console/search.ts';
import { counted } from '../parts/numbers.ts';

/** What agents are told for the request, by `search_skills` and by the prompt hook. */
export function Verdict({ suggestions, hookText, wordsOnly }: SearchPage) {
  const fits = suggestions.length > 0;
  return (
    <div class={`verdict ${fits ? 'fits' : ''}`}>
      {fits ? <CircleCheck size={16} /> : <CircleSlash size={16} />}
      <div>
        <strong>{fits ? counted(suggestions.length, 'skill fits', 'skills fit') : 'No skill fits'}</strong>
        <p>{fits ? `Agents are offered ${suggestions.join(', ')}.` : 'Agents are told to go on without one.'}</p>
        {hookText ? (
          <details>
            <summary>What the prompt hook adds</summary>
            <pre>{hookText}</pre>
          </details>
        ) : (
          <p>The prompt hook adds nothing.</p>
        )}
        {wordsOnly && <p class="mode">{wordsOnly}</p>}
      </div>
    </div>
  );
}
