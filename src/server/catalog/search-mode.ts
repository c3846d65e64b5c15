import type { SearchMode } from '../../catalog/vectors/meaning.ts';
import type { SkillView } from '../../skills/api.ts';

export type PublicSearchMode = Pick<SearchMode, 'by' | 'why'>;

/** The part of the search mode that any caller may know. The rest can hold a local path, and counts hidden skills. */
export function publicSearchMode({ searchMode: { by, why } }: SkillView): PublicSearchMode {
  return { by, why };
}
