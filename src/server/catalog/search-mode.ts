import type { SearchMode } from '../../catalog/vectors/meaning.ts';
import type { SkillView } from '../../skills/api.ts';

export type PublicSearchMode = Pick<SearchMode, 'by' | 'why'>;

/** What any caller may know. The rest can hold a path on this machine, and counts skills that the caller may not see. */
export function publicSearchMode({ searchMode: { by, why } }: SkillView): PublicSearchMode {
  return { by, why };
}
