import type { GetPromptResult, InputRequiredResult } from '@modelcontextprotocol/server';
import type { Awaitable, PromptDefinition } from '../../server/definitions.ts';
import { type ContextInit, Execution, metadataFor, suppliedInit } from '../execution.ts';
import type { HandlerDeclaration } from '../app-services.ts';
import type { PromptMetadata } from './metadata.ts';

export type PromptDeclaration = HandlerDeclaration<'prompt', PromptMetadata, PromptDefinition>;

/** A method's literals widen to `string` unless it states its return type, so the server checks these at run time. */
interface LooseMessage {
  role: string;
  content: { type: string; [field: string]: unknown } | GetPromptResult['messages'][number]['content'];
}

/** A string is one message from the user. */
export type PromptOutput =
  | { description?: string; messages: readonly LooseMessage[] }
  | readonly (LooseMessage | string)[]
  | string
  | InputRequiredResult;

export interface PromptContextInit extends ContextInit<PromptMetadata> {
  args?: Record<string, string>;
}

/**
 * The base class of a `@Prompt`. Each request gets a new instance.
 *
 * @example
 * class Greeting extends PromptContext {
 *   execute() {
 *     return `Greet ${this.args.name ?? 'the crew'}.`;
 *   }
 * }
 */
export abstract class PromptContext extends Execution<GetPromptResult> {
  readonly metadata: PromptMetadata;
  readonly args: Record<string, string>;

  constructor(init: PromptContextInit = suppliedInit()) {
    super(init);
    this.metadata = metadataFor(new.target, 'prompt', init);
    this.args = init.args ?? {};
  }

  /** May return nothing if it has called `respond` or set `output`. */
  abstract execute(args: Record<string, string>): Awaitable<PromptOutput | void>;

  get promptName(): string {
    return this.metadata.name;
  }

  get promptId(): string {
    return this.metadata.name;
  }
}
