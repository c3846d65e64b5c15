import { SkillwayError } from '../../errors.ts';
import { indexDocuments, type SearchIndex } from '../../search/index.ts';
import { checkOptions, formSubject } from '../declaration.ts';
import type { Logger } from '../logger.ts';
import { Registry } from '../registry.ts';
import type { SkillContent } from './content.ts';
import { declareSkill, documentOptions, type SkillDocuments, type SkillMetadata } from './metadata.ts';
import { SkillInstance } from './skill-instance.ts';
import { skillText } from './skill-text.ts';
import { availabilityOf, enforce, type ServedTools, type ToolAvailability, validateTools } from './tool-validation.ts';
import type { SkillValidationReport, ToolValidation } from './validation-report.ts';

export interface SkillFilter {
  includeHidden?: boolean;
  /** Default: `all`. */
  visibility?: 'mcp' | 'http' | 'all';
}

export interface SkillSearchOptions {
  /** Default: 10. */
  topK?: number;
  /** A score is the catalog's BM25, with no upper bound. Default: 0. */
  minScore?: number;
  /** Only skills with one of these tags. */
  tags?: readonly string[];
  /** Only skills that name one of these tools. */
  tools?: readonly string[];
  /** Only skills whose required tools are all there. */
  requireAllTools?: boolean;
  excludeIds?: readonly string[];
}

export interface SkillSearchResult extends ToolAvailability {
  metadata: SkillMetadata;
  score: number;
  source: 'local';
}

export interface SkillListOptions extends SkillFilter {
  offset?: number;
  /** Default: 50. */
  limit?: number;
  /** Only skills with one of these tags. */
  tags?: readonly string[];
  /** Default: `name`. */
  sortBy?: 'name' | 'priority';
  sortOrder?: 'asc' | 'desc';
}

export interface SkillRegistryOptions {
  tools: ServedTools;
  validation: ToolValidation | undefined;
  logger: Logger;
  /** Resolves when clients can see a change. Absent when the server has no catalog. */
  publish: (() => Promise<void>) | undefined;
}

const sharesOne = (wanted: readonly string[] | undefined, held: string[]): boolean =>
  !wanted?.length || wanted.some((each) => held.includes(each));

/**
 * The skills that are declared or registered in code, as `scope.skills`.
 *
 * @example
 * const { skills, total } = await scope.skills.listSkills();
 */
export class SkillRegistry extends Registry<SkillInstance> {
  readonly #options: SkillRegistryOptions;
  #searched: Promise<{ skills: SkillInstance[]; index: SearchIndex }> | undefined;

  constructor(skills: readonly SkillInstance[], options: SkillRegistryOptions) {
    super('skill', skills);
    this.#options = options;
    this.subscribe({}, () => (this.#searched = undefined));
  }

  getSkills(filter: boolean | SkillFilter = false): SkillInstance[] {
    const { includeHidden, visibility = 'all' } = typeof filter === 'boolean' ? { includeHidden: filter } : filter;
    return this.all().filter((skill) => {
      const own = skill.metadata.visibility ?? 'both';
      return (includeHidden || !skill.isHidden()) && (visibility === 'all' || own === 'both' || own === visibility);
    });
  }

  async count(filter?: SkillFilter): Promise<number> {
    return this.getSkills(filter).length;
  }

  async listSkills(
    options: SkillListOptions = {},
  ): Promise<{ skills: SkillMetadata[]; total: number; hasMore: boolean }> {
    const { offset = 0, limit = 50, tags, sortBy = 'name', sortOrder = 'asc' } = options;
    const skills = this.getSkills(options)
      .filter((skill) => sharesOne(tags, skill.getTags()))
      .sort((a, b) => (sortBy === 'priority' && a.getPriority() - b.getPriority()) || (a.name < b.name ? -1 : 1));
    if (sortOrder === 'desc') skills.reverse();
    const page = skills.slice(offset, offset + limit).map(({ metadata }) => metadata);
    return { skills: page, total: skills.length, hasMore: offset + limit < skills.length };
  }

  /** Best first. Hidden skills are left out. */
  async search(query: string, options: SkillSearchOptions = {}): Promise<SkillSearchResult[]> {
    const { topK = 10, minScore = 0, tags, tools, requireAllTools, excludeIds } = options;
    const { skills, index } = await (this.#searched ??= this.#index());
    const accept = (id: number): boolean =>
      !excludeIds?.includes(skills[id].name) &&
      sharesOne(tags, skills[id].getTags()) &&
      sharesOne(tools, skills[id].getToolNames()) &&
      (!requireAllTools || this.#availability(skills[id]).isComplete);
    return index
      .search(query, { limit: topK, accept })
      .filter(({ score }) => score >= minScore)
      .map(({ id, score }) => ({
        metadata: skills[id].metadata,
        score,
        source: 'local',
        ...this.#availability(skills[id]),
      }));
  }

  async loadSkill(id: string): Promise<(ToolAvailability & { skill: SkillContent; warning?: string }) | undefined> {
    const skill = this.findByName(id) ?? this.all().find(({ metadata }) => metadata.name === id);
    if (!skill) return undefined;
    const availability = this.#availability(skill);
    const { missingTools } = availability;
    const warning = missingTools.length > 0 && { warning: `Missing tools: ${missingTools.join(', ')}.` };
    return { skill: await skill.load(), ...availability, ...warning };
  }

  /** Adds a skill to the running server, for every caller. */
  async registerSkillContent(content: SkillContent): Promise<{ id: string; unregister: () => Promise<boolean> }> {
    const { tools, validation, logger, publish } = this.#options;
    if (!publish) {
      const hint = 'Set skillsConfig.enabled to true.';
      throw new SkillwayError('SKILLS_DISABLED', 'The server serves no skills.', { hint });
    }
    const { resolvedReferences: _, resolvedExamples: __, ...metadata } = content;
    const subject = formSubject('registerSkillContent', content);
    const documents = checkOptions(documentOptions, content, subject) as SkillDocuments;
    const skill = new SkillInstance({ ...declareSkill(metadata, subject), documents }, 'dynamic');
    enforce(validateTools([skill], tools, validation), logger);
    skill.openFolders();
    this.add(skill);
    await publish();
    return {
      id: skill.name,
      unregister: async () => this.findByName(skill.name) === skill && this.unregisterSkill(skill.name),
    };
  }

  async unregisterSkill(id: string): Promise<boolean> {
    const wasThere = this.remove(id);
    if (wasThere) await this.#options.publish?.();
    return wasThere;
  }

  async validateAllTools(): Promise<SkillValidationReport> {
    return validateTools(this.all(), this.#options.tools, this.#options.validation);
  }

  #availability(skill: SkillInstance): ToolAvailability {
    return availabilityOf(skill.getToolRefs(), this.#options.tools);
  }

  async #index(): Promise<{ skills: SkillInstance[]; index: SearchIndex }> {
    const skills = this.getSkills();
    const documents = skills.map(async (skill) => ({
      name: skill.name,
      description: skill.getDescription(),
      triggers: skill.getTags().join('\n'),
      body: skillText(skill, await skill.loadInstructions().catch(() => ''), undefined),
    }));
    return { skills, index: indexDocuments(await Promise.all(documents)) };
  }
}
