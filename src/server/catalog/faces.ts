import { type Face, isServedOn } from '../../catalog/visibility.ts';
import type { SkillView } from '../../skills/api.ts';

export function viewsByFace(skills: SkillView): Record<Face, SkillView> {
  const on = (face: Face): SkillView => skills.where((skill) => isServedOn(face, skill));
  return { mcp: on('mcp'), http: on('http') };
}
