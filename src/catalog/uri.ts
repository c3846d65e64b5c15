import type { Skill } from './skill.ts';

const SCHEME = 'skill://';

/** The URI of one of a skill's files or folders, or of the skill's root when `path` is empty. */
export function skillUri(id: string, path = ''): string {
  return path ? `${SCHEME}${id}/${path.split('/').map(encodeURIComponent).join('/')}` : `${SCHEME}${id}`;
}

/** Splits a URI into a skill and a decoded path. An id has one or two segments, and no id is another's prefix. */
export function resolveSkillUri(
  uri: string,
  skills: { get(id: string): Skill | undefined },
): { skill: Skill; path: string } | undefined {
  const segments = decodeSegments(uri);
  for (const length of [1, 2]) {
    const id = segments.slice(0, length).join('/');
    const skill = skills.get(id);
    if (skill?.id === id) return { skill, path: segments.slice(length).join('/') };
  }
  return undefined;
}

function decodeSegments(uri: string): string[] {
  if (!uri.startsWith(SCHEME)) return [];
  try {
    const segments = uri.slice(SCHEME.length).split('/').map(decodeURIComponent);
    return segments.some((segment) => segment.includes('/')) ? [] : segments;
  } catch {
    return [];
  }
}
