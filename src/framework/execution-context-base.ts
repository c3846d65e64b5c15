import { addAbortListener } from 'node:events';
import { type CallToolResult, isInputRequiredResult, type LoggingLevel } from '@modelcontextprotocol/server';
import { SkillwayError } from '../errors.ts';
import { Execution } from './execution.ts';

/**
 * The base of the contexts of tools, resources and skills.
 *
 * @example
 * async function highWater(context: ExecutionContextBase, harbour: string) {
 *   await context.notify(`Looking up ${harbour}`);
 *   return context.callTool('tide_times', { harbour });
 * }
 */
export abstract class ExecutionContextBase<Output = unknown> extends Execution<Output> {
  /** The standard `fetch`, aborted with the request. It passes on none of the caller's credentials. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const own = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    return fetch(input, { ...init, signal: own ? AbortSignal.any([own, this.signal]) : this.signal });
  }

  /**
   * Runs another tool of the server for the same caller. Its failure is a result with `isError`.
   * `signal` ends the wait; the tool itself sees only the request's.
   */
  async callTool(
    name: string,
    input?: Record<string, unknown>,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<CallToolResult> {
    signal?.throwIfAborted();
    const running = this.context.callTool(name, input);
    const result = await (signal ? untilAborted(running, signal) : running);
    if (!isInputRequiredResult(result)) return result;
    throw new SkillwayError('INPUT_REQUIRED', `The tool "${name}" needs input from the client.`, {
      hint: 'To pass its question on, return the result of context.callTool().',
    });
  }

  /** Sends the client a log message, if it listens at that level. */
  async notify(message: unknown, level: LoggingLevel = 'info'): Promise<void> {
    await this.tryGetContext()?.log(level, message);
  }

  /** Does nothing unless the caller asked for progress. */
  async progress(progress: number, total?: number, message?: string): Promise<void> {
    await this.tryGetContext()?.progress(progress, total, message);
  }
}

function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    void work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
