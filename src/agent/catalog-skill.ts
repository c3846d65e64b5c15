import type { Skill } from '../catalog/skill.ts';
import type { SkillView } from '../skills/api.ts';
import { AgentSkill, type Preparation } from './agent-skill.ts';
import { definitionOf } from './header.ts';
import type { LLM } from './llm/llm.ts';
import { withSupportingFiles } from './supporting-files.ts';

/** A skill of an open catalog, named by its id. Its instructions are read for each request, so an edit shows at once. */
export class CatalogSkill extends AgentSkill {
  readonly #catalog: SkillView;

  constructor(catalog: SkillView, skill: Skill) {
    super({ ...definitionOf(skill), name: skill.id });
    this.#catalog = catalog;
  }

  protected override async prepare(llm: LLM): Promise<Preparation> {
    const withFiles = await withSupportingFiles({ catalog: this.#catalog, id: this.name }, llm);
    if (withFiles) return withFiles;
    const system = (await this.#catalog.load(this.name)).body.trim();
    return system ? { system, tools: [] } : super.prepare(llm);
  }
}
