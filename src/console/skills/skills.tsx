import { Search } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '../../server/console/index.ts';
import { amendRoute, route } from '../state/route.ts';
import { useStore } from '../state/store.ts';
import { AllSkills } from './all-skills.tsx';
import { walkList } from './keyboard.ts';
import { Results } from './results.tsx';
import { Skill } from './skill.tsx';
import { Welcome } from './welcome.tsx';

/** A search waits this long after a key, so that fast typing makes one request. */
const TYPING_PAUSE_MS = 100;
/** A query is sent in the URL, whose length a server limits. */
const LONGEST_QUERY = 800;

export function Skills({ overview }: { overview?: Overview }) {
  const { q = '', skill } = useStore(route);
  const box = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(q);
  /** The query whose best result is to be opened as soon as it is known. */
  const [submitted, setSubmitted] = useState<string>();

  useLayoutEffect(() => setTyped(q), [q]);
  // A plain effect waits for a frame, in which the timer of an earlier key could put back a shorter query.
  useLayoutEffect(() => {
    const timer = setTimeout(() => typed !== q && amendRoute({ q: typed }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, q]);
  // On a touch screen, focus would cover the list with a keyboard.
  useLayoutEffect(() => {
    if (!skill && matchMedia('(pointer: fine)').matches) box.current!.focus();
  }, [skill]);

  function submit(event: Event): void {
    event.preventDefault();
    amendRoute({ q: typed });
    setSubmitted(typed);
  }

  return (
    <div class={`skills ${skill ? 'has-skill' : ''}`}>
      <section class="finder" aria-label="Find a skill" onKeyDown={walkList}>
        <p class="tagline">The skills that this server offers to AI agents. Type a request to see which fit it.</p>
        <form role="search" onSubmit={submit}>
          <Search size={16} />
          <input
            id="search"
            ref={box}
            type="search"
            aria-label="Search the skills"
            placeholder="Describe a task, or name a skill"
            autocomplete="off"
            spellcheck={false}
            maxLength={LONGEST_QUERY}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          {!typed && <kbd aria-hidden="true">/</kbd>}
        </form>
        {q.trim() ? (
          <Results query={q} opensBest={submitted === q} onOpened={() => setSubmitted(undefined)} />
        ) : (
          <AllSkills />
        )}
      </section>
      {skill ? <Skill key={skill} id={skill} /> : <Welcome overview={overview} />}
    </div>
  );
}
