import {
  isInputRequiredResult,
  specTypeSchemas,
  type GetPromptResult,
  type InputRequiredResult,
  type Prompt,
} from '@modelcontextprotocol/server';
import type { PromptDefinition, RequestContext } from '../definitions.ts';
import { invalidParams, requireShape } from './failures.ts';

/** A prompt as `prompts/list` shows it. */
export function describePrompt({ name, title, description, icons, _meta, arguments: args }: PromptDefinition): Prompt {
  const listed = args?.map(({ name, title, description, required }) => ({ name, title, description, required }));
  return { name, title, description, arguments: listed, icons, _meta };
}

export async function runPrompt(
  prompt: PromptDefinition,
  args: Record<string, string>,
  context: RequestContext,
): Promise<GetPromptResult | InputRequiredResult> {
  const missing = prompt.arguments?.find(({ name, required }) => required && !Object.hasOwn(args, name));
  if (missing) throw invalidParams(`Missing required argument: ${missing.name}`);
  const result = await prompt.handler(args, context);
  if (!isInputRequiredResult(result))
    await requireShape(specTypeSchemas.GetPromptResult, result, `The prompt "${prompt.name}"`);
  return result;
}
