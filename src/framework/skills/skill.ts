import type { Definitions, SkillDefinition } from '../../server/definitions.ts';
import { declared, type Decorator, decorator, formSubject } from '../declaration.ts';
import { noApp } from '../app-services.ts';
import { CodeSource } from './code-source.ts';
import { declareSkill, type SkillMetadata } from './metadata.ts';
import { callerFolder, locate } from './places.ts';
import { SkillInstance } from './skill-instance.ts';
import { enforce, servedTools, validateTools } from './tool-validation.ts';

/**
 * Declares a skill.
 *
 * @example
 * ```ts
 * @Skill({ name: 'plan-a-sail', description: 'Plans a sail.', instructions: 'Check the tides.', tools: [TideTimes] })
 * class PlanASail extends SkillContext {}
 * ```
 */
export function Skill(options: SkillMetadata): Decorator {
  const baseDir = callerFolder(Skill);
  return decorator({ name: 'Skill', options }, (subject) => declareSkill(options, subject, baseDir));
}

/**
 * A skill without a class, for an app's `skills`. It is also a source, for `createServer` and `openSkills`.
 *
 * @example
 * const log = skill({ name: 'keep-a-log', description: 'Writes a log entry.', instructions: { file: './log.md' } });
 */
export function skill(options: SkillMetadata): SkillDefinition {
  const declaration = declareSkill(options, formSubject('skill', options), callerFolder(skill));
  const instance = new SkillInstance(declaration, 'code');
  const served = () => [instance];
  const withTools = (definitions: Definitions): CodeSource => {
    const tools = servedTools(definitions);
    enforce(validateTools([instance], tools), noApp.logger);
    return new CodeSource(instance.fullName, served, tools);
  };
  return declared(Object.assign(new CodeSource(instance.fullName, served), { withTools }), declaration);
}

/**
 * A folder of one skill or of many, for an app's `skills`. A relative path is looked up from the calling file first,
 * so it works wherever the server is started.
 *
 * @example
 * ```ts
 * @App({ name: 'sailing', skills: [await skillDir('./skills')] })
 * class Sailing {}
 * ```
 */
export async function skillDir(path: string): Promise<string> {
  return locate(path, callerFolder(skillDir));
}
