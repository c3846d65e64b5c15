/** The whole text of a SKILL.md. */
export type SkillContent = string;
/** The Markdown after the frontmatter. */
export type SkillBody = string;
/** A plain string is accepted wherever an id is. */
export type SkillId = string & { readonly __brand?: 'SkillId' };

/** The header under the specification's keys. Other keys keep their YAML types. */
export interface SkillFrontmatter {
  name: string;
  description: string;
  license?: string;
  compatibility?: string;
  'allowed-tools'?: string;
  metadata?: Record<string, string>;
  [extension: string]: unknown;
}

/** The specification's fields, in camel case. */
export interface SkillProperties {
  name: string;
  description: string;
  license?: string;
  compatibility?: string;
  allowedTools?: string;
  metadata?: Record<string, string>;
}

export interface SkillParseResult {
  properties: SkillProperties;
  body: SkillBody;
}

export interface SkillFrontmatterParseResult {
  /** The whole header, so its own `metadata` field is `metadata.metadata`. */
  metadata: SkillFrontmatter;
  body: SkillBody;
}

/** A file of a skill that is held in memory. */
export interface SkillFile {
  name: string;
  content: string;
}
export type SkillContentEntry = SkillFile;

export interface SkillResource {
  name: string;
  path: string;
  content: string;
}

export interface ResolvedSkill extends SkillProperties {
  body: SkillBody;
  resources: SkillResource[];
  location?: string;
}

/** What a store keeps about a skill. Times are Unix milliseconds. */
export interface SkillMetadata extends SkillProperties {
  id: SkillId;
  metadataTokens: number;
  fullTokens: number;
  createdAt: number;
  updatedAt: number;
}
export type SkillMetadataMap = Record<string, SkillMetadata>;
