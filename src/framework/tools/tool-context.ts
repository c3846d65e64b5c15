import { ExecutionContextBase } from '../execution-context-base.ts';
import { type ContextInit, metadataFor, suppliedInit } from '../execution.ts';
import type { ToolMetadata } from './metadata.ts';

export interface ToolContextInit<Input = unknown> extends ContextInit<ToolMetadata> {
  input?: Input;
}

/**
 * The base class of a `@Tool`. Each call gets a new instance.
 *
 * @example
 * class WhoAmI extends ToolContext {
 *   execute() {
 *     return this.authInfo.clientId ?? 'Nobody has signed in.';
 *   }
 * }
 */
export abstract class ToolContext<Input = any, Output = unknown> extends ExecutionContextBase<Output> {
  readonly metadata: ToolMetadata;
  readonly #inputs: Input[];

  constructor(init: ToolContextInit<Input> = suppliedInit()) {
    super(init);
    this.metadata = metadataFor(new.target, 'tool', init);
    this.#inputs = [init.input as Input];
  }

  /** `input` has passed `inputSchema`. Return text, data, or a result in the protocol's shape. */
  abstract execute(input: Input): unknown;

  get toolName(): string {
    return this.metadata.name;
  }

  get toolId(): string {
    return this.metadata.id ?? this.metadata.name;
  }

  get input(): Input {
    return this.#inputs.at(-1) as Input;
  }

  set input(value: Input) {
    this.#inputs.push(value);
  }

  /** Every value that `input` has had, oldest first. */
  get inputHistory(): ReadonlyArray<Input> {
    return this.#inputs;
  }
}
