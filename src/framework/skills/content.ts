export interface SkillToolRef {
  name: string;
  purpose?: string;
  /** Default: true. */
  required?: boolean;
}

/** It describes an input to the model. Nothing is substituted. */
export interface SkillParameter {
  name: string;
  description?: string;
  /** Default: false. */
  required?: boolean;
  /** Default: `string`. */
  type?: 'string' | 'number' | 'boolean' | 'object' | 'array';
  default?: unknown;
}

export interface SkillExample {
  scenario: string;
  parameters?: Record<string, unknown>;
  expectedOutcome?: string;
}

/** Paths of folders. Each is served in the skill under its key. */
export interface SkillResources {
  scripts?: string;
  references?: string;
  assets?: string;
  examples?: string;
}

/** A Markdown file in the `references` folder. */
export interface SkillReferenceInfo {
  name: string;
  description: string;
  filename: string;
  /** In the skill, such as `references/api.md`. */
  path?: string;
  content?: string;
  mediaType?: string;
}

/** A Markdown file in the `examples` folder. */
export interface SkillExampleInfo extends SkillReferenceInfo {
  /** The reference that it illustrates. */
  reference: string;
  level: string;
}

export interface SkillAction {
  actionId: string;
  summary: string;
  description?: string;
  inputJsonSchema: Record<string, unknown>;
  outputJsonSchema: Record<string, unknown>;
  requiredAuthorities?: unknown;
}

/** A skill with its instructions loaded. */
export interface SkillContent {
  id: string;
  name: string;
  description: string;
  instructions: string;
  tools: SkillToolRef[];
  parameters?: SkillParameter[];
  examples?: SkillExample[];
  license?: string;
  compatibility?: string;
  /** The specification's `metadata`. */
  specMetadata?: Record<string, string>;
  allowedTools?: string;
  resources?: SkillResources;
  rating?: number;
  category?: string;
  resolvedReferences?: SkillReferenceInfo[];
  resolvedExamples?: SkillExampleInfo[];
  actions?: SkillAction[];
  bundleVersion?: string;
}
