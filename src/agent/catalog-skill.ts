import type { Skill } from '../catalog/skill.ts';
import type { SkillView } from '../skills/api.ts';
import { AgentSkill, type Preparation } from './agent-skill.ts';
import { definitionOf } from './header.ts';
import type { LLM } from './llm/llm.ts';
import type { SkillContext } from './skill.ts';
import { filledInstructions, NO_COMMANDS_NOTICE, withSupportingFiles } from './supporting-files.ts';

const SHELL_BLOCK = /^[ \t]*```(bash|sh|shell|zsh|console|powershell)\b/m;

/** A skill of an open catalog, named by its id. Its instructions are read for each request, so an edit shows at once. */
export class CatalogSkill extends AgentSkill {
  readonly #catalog: SkillView;

  constructor(catalog: SkillView, skill: Skill) {
    super({ ...definitionOf(skill), name: skill.id });
    this.#catalog = catalog;
  }

  protected override async prepare(llm: LLM, context: SkillContext): Promise<Preparation> {
    const withFiles = await withSupportingFiles({ catalog: this.#catalog, id: this.name }, llm, context);
    if (withFiles) return withFiles;
    const body = filledInstructions(await this.#catalog.load(this.name), context);
    const { system, tools } = await super.prepare(llm, context);
    const notice = tools.length === 0 && SHELL_BLOCK.test(body) ? `\n\n${NO_COMMANDS_NOTICE}` : '';
    return { system: body + notice || system, tools };
  }
}
