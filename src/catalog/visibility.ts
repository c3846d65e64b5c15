// What a skill can say about who sees it. What a caller is allowed to see is a policy's job, through a `SkillView`.
//
//   The skill says                   Listed   Searched   Loaded by its id
//   `disable-model-invocation`       yes      no         by a person only
//   `hideFromDiscovery`, in code     no       no         yes
//   `visibility`, in code            only over MCP, or only on the web
//   `visible: false`                 never by an agent of `skillway/agent`
import type { Skill } from './skill.ts';

/** MCP, on any transport; or the web catalog. */
export type Face = 'mcp' | 'http';

/** The `metadata` key that holds the `visibility` of a skill in code. */
export const ONLY_ON = 'served-only-on';

export function isSearched({ manualOnly, unlisted }: Skill): boolean {
  return !manualOnly && !unlisted;
}

export function isServedOn(face: Face, skill: Skill): boolean {
  // The web catalog is a list, so an unlisted skill has no place in it.
  if (face === 'http' && skill.unlisted) return false;
  const isOnDisk = skill.path !== skill.location;
  return isOnDisk || (skill.metadata[ONLY_ON] ?? face) === face;
}

export function isHiddenFromAgents({ frontmatter, metadata }: Pick<Skill, 'frontmatter' | 'metadata'>): boolean {
  return String(frontmatter.visible ?? metadata.visible) === 'false';
}
