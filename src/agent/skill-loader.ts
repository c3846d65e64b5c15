import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { openSkills } from '../skills/open-skills.ts';
import { MarkdownSkill } from './markdown-skill.ts';
import { SkillRegistry } from './skill-registry.ts';
import type { IAgentSkill } from './skill.ts';

export interface LoadOptions {
  /** Called for each problem in a file. Default: a console warning for each skill that is left out or renamed. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

export interface DirectoryOptions extends LoadOptions {
  /** False takes only the skill files that lie in the folder itself. Default: true. */
  recursive?: boolean;
}

/** Warnings that a skill is not where its author expects it. */
const ABOUT_LOADING = /^(duplicate-name|too-deep|dead-link|misnamed-main-file)$/;

function warn({ code, severity, path, message }: Diagnostic): void {
  if (severity === 'error' || ABOUT_LOADING.test(code)) console.warn(`skillway: ${path}: ${message}`);
}

function failure(path: string, error: unknown): Diagnostic {
  return {
    code: SkillwayError.is(error) ? error.code : 'unreadable',
    severity: 'error',
    message: explain(error),
    path,
  };
}

/**
 * Reads Markdown skills into memory. One that cannot be read is reported, and never stops the others.
 *
 * @example
 * const runner = new SkillRunner({ llm, skills: await SkillLoader.fromDirectory('./skills') });
 */
export class SkillLoader {
  /** Finds every `SKILL.md` and `*.skill.md`, as `openSkills` does, sorted by id. */
  static async fromDirectory(directory: string, options: DirectoryOptions = {}): Promise<MarkdownSkill[]> {
    const { recursive = true, onDiagnostic = warn } = options;
    const catalog = await openSkills(directory, { cache: false }).catch((error: unknown) => {
      if (!SkillwayError.is(error, 'source-not-found')) throw error;
      onDiagnostic(failure(directory, error));
    });
    if (!catalog) return [];

    for (const diagnostic of catalog.diagnostics) onDiagnostic(diagnostic);
    const skills: MarkdownSkill[] = [];
    for (const skill of catalog.list()) {
      const { id, path, location } = skill;
      if (!recursive && location.includes('/')) continue;
      // Of skills that share a name, all but one go by their id.
      const name = catalog.get(skill.name) === skill ? skill.name : id;
      try {
        const loaded = await catalog.load(id);
        skills.push(new MarkdownSkill({ ...loaded, name }, loaded.body, path, { catalog, id }));
      } catch (error) {
        onDiagnostic(failure(path, error));
      }
    }
    // Closing stops reloads only: supporting files can still be read.
    await catalog.close();
    return skills;
  }

  static async fromFiles(
    paths: readonly string[],
    { onDiagnostic = warn }: LoadOptions = {},
  ): Promise<MarkdownSkill[]> {
    const skills: MarkdownSkill[] = [];
    for (const path of paths) {
      try {
        skills.push(await MarkdownSkill.fromFile(path));
      } catch (error) {
        onDiagnostic(failure(path, error));
      }
    }
    return skills;
  }

  static fromSources(
    sources: readonly { source: string; filePath?: string }[],
    { onDiagnostic = warn }: LoadOptions = {},
  ): MarkdownSkill[] {
    return sources.flatMap(({ source, filePath }, index) => {
      try {
        return MarkdownSkill.fromSource(source, filePath);
      } catch (error) {
        onDiagnostic(failure(filePath ?? `source ${index + 1}`, error));
        return [];
      }
    });
  }

  static toRegistry(skills: readonly IAgentSkill[], registry = new SkillRegistry()): SkillRegistry {
    for (const skill of skills) registry.register(skill);
    return registry;
  }

  static async registryFromDirectory(directory: string, options?: DirectoryOptions): Promise<SkillRegistry> {
    return new SkillRegistry(await SkillLoader.fromDirectory(directory, options));
  }
}
