import type { ComponentChildren } from 'preact';
import type { SkillRow } from '../../server/console/skill-list.ts';
import { route, skillLink } from '../state/route.ts';

interface RowProps {
  skill: SkillRow;
  /** Whether Tab stops here. The arrow keys reach the other rows. */
  isTabStop: boolean;
  /** Where the row stands in a list that draws only its rows in view, counted from 0. */
  position?: { index: number; total: number };
  /** Words to mark. */
  words?: string[];
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Row({ skill, isTabStop, position, words = [], aside, children }: RowProps) {
  const isOpen = route.value.skill === skill.id;
  const [name, prefix] = skill.id.split('/').reverse();
  return (
    <li
      style={position && { '--index': position.index }}
      aria-posinset={position && position.index + 1}
      aria-setsize={position?.total}
    >
      <a class="row" href={skillLink(skill.id)} aria-current={isOpen} tabIndex={isTabStop ? 0 : -1}>
        <span class="title">
          <strong>{name}</strong>
          {prefix && <small>in {prefix}</small>}
          {skill.manualOnly && <span class="tag">manual only</span>}
          {aside}
        </span>
        <span class="summary">{marked(skill.description, words)}</span>
        {children}
      </a>
    </li>
  );
}

/** Marks the words of `text` that begin with one of `words`, so "migration" also marks "migrations". */
function marked(text: string, words: string[]): ComponentChildren {
  if (words.length === 0) return text;
  const matches = (part: string): boolean => words.some((word) => part.toLowerCase().startsWith(word.toLowerCase()));
  return text.split(/([\p{L}\p{N}]+)/u).map((part) => (matches(part) ? <mark>{part}</mark> : part));
}
