import type { Provenance } from './provenance.ts';
import type { Plugin } from './source.ts';

export interface Skill {
  /** Unique in the catalog: an ASCII slug, after a prefix such as `maths/` where skills share a name. */
  id: string;
  /** As written. */
  name: string;
  /** As written. */
  description: string;
  /** `skill://<id>/SKILL.md`. */
  uri: string;
  /** The main file's absolute path; for a skill that is not on this machine, its `location`. */
  path: string;
  /** The main file's POSIX path in its source. */
  location: string;
  /** The server that a remote skill comes from. */
  origin?: string;
  /** The Claude Code plugin that the skill is part of, where its source has the plugin's manifest. */
  plugin?: Plugin;
  /** Every field of the header, with its YAML type. */
  frontmatter: Record<string, unknown>;
  /** The `metadata` field. Scalars are strings, as the author typed them; lists and maps keep their structure. */
  metadata: Record<string, unknown>;
  allowedTools: string[];
  /** By its header or its `agents/openai.yaml`: a person may pick the skill, but no model is offered it. */
  manualOnly: boolean;
  /** Set for a skill in code with `hideFromDiscovery`. It is in no list or search, but can be found by its id. */
  unlisted?: true;
  /** The id of the skill that this is a copy of, or a build of for one host. Lists and search show that one instead. */
  copyOf?: string;
}

export interface LoadedSkill extends Skill {
  /** The instructions: all that follows the header. */
  body: string;
  /** The source and commit that the lock has for an installed skill. */
  provenance?: Provenance;
}
