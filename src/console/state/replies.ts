// The JSON of /api/skills and /api/search, as far as the page reads it.

export interface SkillSummary {
  id: string;
  name: string;
  description: string;
  origin?: string;
  manualOnly: boolean;
}

export interface SkillList {
  skills: SkillSummary[];
  total: number;
  nextCursor?: string;
}

export interface Hit extends SkillSummary {
  score: number;
  matchedWords: string[];
}

export interface Ranking {
  results: Hit[];
  decision: { method: string; skill?: string };
}

export interface SkillDetails extends SkillSummary {
  frontmatter: Record<string, unknown>;
  body: string;
  tokens: number;
}

export interface FileEntry {
  path: string;
  size: number;
}
