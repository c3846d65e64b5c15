import { isMapping } from '../yaml.ts';
import type { ResolvedSkill } from './types.ts';

export const DEFAULT_READ_TOOL = 'read_skill';

export interface ReadToolSchemaOptions {
  /** Default: `read_skill`. */
  toolName?: string;
  description?: string;
}

export interface ReadToolSchema {
  name: string;
  description: string;
  parametersJsonSchema: {
    type: 'object';
    properties: {
      name: { type: 'string'; description: string; enum?: string[] };
      resource: { type: 'string'; description: string };
    };
    required: string[];
    additionalProperties: false;
  };
}

export interface SkillReadArgs {
  name: string;
  /** A resource's name or path. Without it, the body is read. */
  resource?: string;
}

export interface SkillReadResult {
  ok: true;
  content: string;
}

export type SkillReadErrorCode = 'INVALID_ARGUMENT' | 'SKILL_NOT_FOUND' | 'RESOURCE_NOT_FOUND';

export interface SkillReadError {
  ok: false;
  code: SkillReadErrorCode;
  error: string;
}

/**
 * Declares the tool that `handleSkillRead` answers.
 *
 * @example
 * const { name, description, parametersJsonSchema } = toReadToolSchema([{ name: 'tides' }]);
 */
export function toReadToolSchema(
  skills: readonly { name: string }[],
  { toolName = DEFAULT_READ_TOOL, description }: ReadToolSchemaOptions = {},
): ReadToolSchema {
  const names = [...new Set(skills.map((skill) => skill.name))];
  return {
    name: toolName,
    description: description ?? "Reads a skill's overview, or one of its resources.",
    parametersJsonSchema: {
      type: 'object',
      properties: {
        // No value satisfies an empty `enum`.
        name: { type: 'string', description: 'The skill to read.', ...(names.length > 0 && { enum: names }) },
        resource: { type: 'string', description: 'A resource of that skill. Leave it out to read the overview.' },
      },
      required: ['name'],
      additionalProperties: false,
    },
  };
}

type Skills = readonly ResolvedSkill[];

/**
 * Answers a call of the read tool. The arguments may come straight from a model: it never throws.
 *
 * @example
 * const tides = { name: 'tides', description: 'Gives tide times.', body: 'Steps.', resources: [] };
 * handleSkillRead([tides], { name: 'tides' }); // { ok: true, content: 'Steps.' }
 */
export function handleSkillRead(skills: Skills, args: SkillReadArgs): SkillReadResult | SkillReadError;
export function handleSkillRead(args: SkillReadArgs & { skills: Skills }): SkillReadResult | SkillReadError;
export function handleSkillRead(first: unknown, second?: unknown): SkillReadResult | SkillReadError {
  const { skills, ...args } = isMapping(first) ? first : { skills: first };
  return read(Array.isArray(skills) ? skills : [], isMapping(first) ? args : second);
}

function read(skills: Skills, args: unknown): SkillReadResult | SkillReadError {
  const fail = (code: SkillReadErrorCode, error: string): SkillReadError => ({ ok: false, code, error });
  const { name, resource, ...others } = isMapping(args) ? args : {};
  const unexpected = Object.keys(others).join(', ');
  if (typeof name !== 'string') return fail('INVALID_ARGUMENT', '"name" must be a string.');
  if (unexpected) return fail('INVALID_ARGUMENT', `Unexpected fields: ${unexpected}.`);
  if (resource !== undefined && typeof resource !== 'string') {
    return fail('INVALID_ARGUMENT', '"resource" must be a string.');
  }
  const skill = skills.find((each) => each.name === name);
  if (!skill) return fail('SKILL_NOT_FOUND', `Skill "${name}" not found.`);
  if (resource === undefined) return { ok: true, content: skill.body };
  const { resources } = skill;
  const path = resource.replace(/^\.\//, '');
  const found = resources.find((each) => each.name === resource) ?? resources.find((each) => each.path === path);
  if (!found) return fail('RESOURCE_NOT_FOUND', `Resource "${resource}" not found in skill "${name}".`);
  return { ok: true, content: found.content };
}
