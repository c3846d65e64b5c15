import { type GetPromptResult, type InputRequiredResult, isInputRequiredResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { isMapping } from '../../format/yaml.ts';
import type { Awaitable, PromptDefinition } from '../../server/definitions.ts';
import {
  aFunction,
  aText,
  checkOptions,
  declared,
  type Decorator,
  decorator,
  formSubject,
  namedList,
  presentation,
} from '../declaration.ts';
import { construct, Execution } from '../execution.ts';
import { noApp } from '../app-services.ts';
import { jsonOf } from '../json.ts';
import { PromptContext, type PromptDeclaration, type PromptOutput } from './prompt-context.ts';
import type { PromptMetadata } from './metadata.ts';

type Arguments = NonNullable<PromptMetadata['arguments']>;

/** The required arguments are strings, and the others may be absent. */
type PromptArgs<Declared extends Arguments> = {
  [Each in Declared[number] as Each extends { required: true } ? Each['name'] : never]: string;
} & { [Each in Declared[number] as Each['name']]?: string };

export interface PromptOptions<Declared extends Arguments> extends PromptMetadata {
  arguments?: Declared;
  execute: (args: PromptArgs<Declared>, context: PromptContext) => Awaitable<PromptOutput>;
}

const promptOptions = z.strictObject({
  ...presentation,
  name: aText,
  arguments: namedList(
    z.strictObject({
      name: aText,
      description: z.string().optional(),
      required: z.boolean().optional(),
      complete: aFunction.optional(),
    }),
  ).optional(),
});

/** The context that a function form is handed. */
class FunctionPrompt extends PromptContext {
  execute(args: Record<string, string>): Awaitable<PromptOutput> {
    return (this.metadata as PromptOptions<[]>).execute(args, this);
  }
}

/**
 * Declares a prompt.
 *
 * @example
 * ```ts
 * @Prompt({ name: 'review-plan', arguments: [{ name: 'plan', required: true }] })
 * class ReviewPlan extends PromptContext {
 *   execute({ plan }: Record<string, string>) {
 *     return `Review this passage plan: ${plan}`;
 *   }
 * }
 * ```
 */
export function Prompt(options: PromptMetadata): Decorator<PromptContext> {
  return decorator({ name: 'Prompt', options, base: PromptContext }, (subject) => {
    checkOptions(promptOptions, options, subject);
    return declarePrompt(options);
  });
}

/**
 * A prompt without a class, for an app's `prompts` or for `createServer`.
 *
 * @example
 * const review = prompt({
 *   name: 'review-plan',
 *   arguments: [{ name: 'plan', required: true }],
 *   execute: ({ plan }) => `Review this passage plan: ${plan}`,
 * });
 */
export function prompt<const Declared extends Arguments = []>(options: PromptOptions<Declared>): PromptDefinition {
  checkOptions(promptOptions.extend({ execute: aFunction }), options, formSubject('prompt', options));
  const declaration = declarePrompt(options);
  return declared(declaration.bind(noApp), declaration);
}

function declarePrompt(metadata: PromptMetadata): PromptDeclaration {
  return {
    kind: 'prompt',
    metadata,
    bind: ({ logger, during }, Context = FunctionPrompt) => ({
      ...metadata,
      handler: (args, request) =>
        during(request, async (providers) => {
          const context: PromptContext = construct(Context, { metadata, args, providers, logger, request });
          const value = await Execution.outcome(context, () => context.execute(args));
          const result = toResult(value, metadata);
          if (result !== value) context.output = result as GetPromptResult;
          return result;
        }),
    }),
  };
}

function toResult(value: unknown, { name, description }: PromptMetadata): GetPromptResult | InputRequiredResult {
  if (isInputRequiredResult(value)) return value;
  if (isMapping(value) && 'messages' in value) {
    const result = value as GetPromptResult;
    return description === undefined || result.description !== undefined ? result : { ...result, description };
  }
  const messages = [value].flat().map((item) => {
    if (isMapping(item) && 'role' in item) return item;
    const text = typeof item === 'string' ? item : jsonOf(item ?? undefined, `The prompt "${name}"`);
    return { role: 'user', content: { type: 'text', text } };
  });
  return { description, messages } as GetPromptResult;
}
