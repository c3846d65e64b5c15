/** The fields of a skill that routing reads. */
export interface Routable {
  name: string;
  description: string;
  /** What a model and `/name` call the skill. Default: its name. */
  id?: string;
  frontmatter?: Record<string, unknown>;
  triggerHint?: string;
}

/** A skill that is held in memory, with its instructions. */
export interface PlainSkill extends Routable {
  systemPrompt?: string;
  body?: string;
}

export interface Candidate<S> {
  skill: S;
  score: number;
  /** Why the skill was found: it shares words with the request, it has a similar meaning, or both. */
  foundBy?: 'words' | 'meaning' | 'both';
}

/** A candidate with the parts of its score. */
export interface Weighed<S> extends Candidate<S> {
  words: number;
  /** 0 for an unrelated skill, and about 1 for one that answers the request. Absent where only words were compared. */
  meaning?: number;
}
