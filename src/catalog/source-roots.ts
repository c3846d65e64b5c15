import type { Skill } from './skill.ts';

/** The folders on this machine that these skills' locations start from, the longest first. */
export function rootsOf(skills: readonly Skill[]): string[] {
  const roots = new Set<string>();
  let last = '';
  for (const { path, location } of skills) {
    const { length } = last;
    if (path.length - location.length === length && path.startsWith(last)) continue;
    if (path !== location) roots.add((last = path.slice(0, -location.length)));
  }
  return [...roots].sort((a, b) => b.length - a.length);
}
