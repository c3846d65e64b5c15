import type { SkillView } from '../../skills/api.ts';

/** MCP, on any transport; or the web catalog. */
export type Face = 'mcp' | 'http';

/** The `metadata` key by which a skill in code keeps to one face. */
export const ONLY_ON = 'served-only-on';

export function viewsByFace(skills: SkillView): Record<Face, SkillView> {
  // A skill on disk has another path than its location, and its header need not be parsed for this.
  const on = (face: Face): SkillView =>
    skills.where((skill) => skill.path !== skill.location || (skill.metadata[ONLY_ON] ?? face) === face);
  return { mcp: on('mcp'), http: on('http').where((skill) => !skill.unlisted) };
}
