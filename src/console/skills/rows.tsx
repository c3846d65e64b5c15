import { Library } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { More } from '../parts/more.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import type { SkillList, SkillSummary } from '../state/replies.ts';
import { route, skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';

/** More than the two lines that a row has room for. */
const DESCRIPTION_LENGTH = 300;

interface RowProps {
  skill: Pick<SkillSummary, 'id' | 'description' | 'manualOnly'>;
  isFirst: boolean;
  /** Words to mark. */
  words?: string[];
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Row({ skill, isFirst, words = [], aside, children }: RowProps) {
  const isOpen = route.value.skill === skill.id;
  const [name, prefix] = skill.id.split('/').reverse();
  return (
    <li>
      <a class="row" href={skillLink(skill.id)} aria-current={isOpen} tabIndex={isFirst ? 0 : -1}>
        <span class="title">
          <strong>{name}</strong>
          {prefix && <small>in {prefix}</small>}
          {skill.manualOnly && <span class="tag">manual only</span>}
          {aside}
        </span>
        <span class="summary">{marked(skill.description.slice(0, DESCRIPTION_LENGTH), words)}</span>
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

/** The catalog from `cursor` on, a page at a time. */
export function AllSkills({ cursor = '' }: { cursor?: string }) {
  const reply = useReply<SkillList>(`skills?cursor=${encodeURIComponent(cursor)}`);
  if (!reply.data || reply.data.total === 0) {
    return (
      <li>
        {reply.data ? (
          <Notice icon={Library} title="There are no skills to show.">
            Start one with <code>skillway new NAME</code>, or ask for access.
          </Notice>
        ) : (
          <Missing reply={reply} />
        )}
      </li>
    );
  }
  const { skills, nextCursor } = reply.data;
  return (
    <>
      {skills.map((skill, at) => (
        <Row key={skill.id} skill={skill} isFirst={!cursor && at === 0} />
      ))}
      {nextCursor && (
        <More>
          <AllSkills cursor={nextCursor} />
        </More>
      )}
    </>
  );
}
