import type { Skill } from '../catalog/skill.ts';
import { explain, SkillwayError } from '../errors.ts';
import type { AgentTool, AgentTools, ModelOutput, ToolOptions } from './agent-tool-types.ts';
import type { SkillView } from './api.ts';
import type { FlatJsonSchema } from './flat-schema.ts';
import { listing, skillLine } from './listing.ts';
import {
  loadSkill,
  modelInstructions,
  type ModelTool,
  readResource,
  searchSkills,
  type ToolCall,
} from './model-tools.ts';
import { pictureIn } from './pictures.ts';

export function agentTools(
  skills: SkillView,
  { budget }: ToolOptions = {},
  folderOf?: ToolCall['folderOf'],
): AgentTools {
  const bind = <Input>(tool: ModelTool<Input>, more = ''): AgentTool<Input> => ({
    description: tool.description + more,
    inputSchema: tool.inputSchema,
    // The AI SDK shows the model an error's message alone, so the hint goes there.
    execute: (input) =>
      tool.run(input, { skills, folderOf }).catch((cause: unknown) => {
        throw SkillwayError.is(cause) ? new SkillwayError(cause.code, explain(cause), { cause }) : cause;
      }),
  });
  return {
    search_skills: bind(searchSkills),
    load_skill: bind(loadSkill, listing(skills, budget)),
    read_resource: { ...bind(readResource), toModelOutput },
  };
}

function toModelOutput({ output }: { output: string }): ModelOutput {
  const picture = pictureIn(output);
  return picture ? { type: 'content', value: [{ type: 'image-data', ...picture }] } : { type: 'text', value: output };
}

/** A tool for a framework that has a `tool` function of its own. */
export interface ListedTool extends AgentTool<any> {
  name: string;
  /** `inputSchema`, for a framework that takes no Standard Schema. */
  jsonSchema: FlatJsonSchema;
}

/**
 * Turns the result of `skills.tools()` or `workspace.tools()` into a list, for frameworks other than the AI SDK.
 *
 * @example
 * for (const { name, jsonSchema } of toolList(skills.tools())) console.log(name, jsonSchema);
 */
export function toolList(tools: Record<string, AgentTool<any>>): ListedTool[] {
  return Object.entries(tools).map(([name, { description, inputSchema, execute }]) => {
    const jsonSchema = inputSchema['~standard'].jsonSchema.input();
    return { name, description, inputSchema, jsonSchema, execute };
  });
}

/** The instructions for a model, which need not search when skills have been suggested for its request. */
export function instructionsWith(suggestions: readonly { skill: Skill }[]): string {
  if (suggestions.length === 0) return modelInstructions;
  const advice = 'These skills may fit the present request, best first. Call load_skill for one, with no search.';
  return [`${modelInstructions}\n`, advice, ...suggestions.map(({ skill }) => skillLine(skill))].join('\n');
}
