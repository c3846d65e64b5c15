// The JSON of /api/skills, as far as the page reads it.

export interface SkillDetails {
  id: string;
  name: string;
  description: string;
  manualOnly: boolean;
  frontmatter: Record<string, unknown>;
  body: string;
  tokens: number;
}

export interface FileEntry {
  path: string;
  size: number;
}
