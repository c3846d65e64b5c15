import { randomUUID } from 'node:crypto';
import type { RequestContext } from '../../server/definitions.ts';

/**
 * Names a dependency and carries its type. If nothing provides the token itself, a provider of the same name is used.
 *
 * @example
 * const Port = new Token<number>('Port');
 * const providers = [{ provide: Port, useValue: 3000 }];
 * const port = tool({ name: 'port', execute: (_input, context) => context.get(Port) });
 */
export class Token<T = unknown> {
  /** Only for the compiler. */
  declare readonly type?: T;
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  toString(): string {
    return this.name;
  }
}

export type InjectionToken<T = unknown> = Token<T> | (abstract new (...args: any[]) => T) | string | symbol;

export function nameOf(token: InjectionToken | undefined): string {
  return typeof token === 'symbol'
    ? String(token.description)
    : typeof token === 'string'
      ? token
      : String(token?.name);
}

/** The request that is being answered. */
export interface CurrentRequest extends RequestContext {
  /** The same for the tools that a request reaches through `callTool`. */
  readonly requestId: string;
}

/** For the `inject` of a per-request provider. Every copy of this package knows it, as it is a shared symbol. */
export const CurrentRequest = Symbol.for('skillway.CurrentRequest') as unknown as Token<CurrentRequest>;

const ids = new WeakMap<AbortSignal, string>();

export function currentRequest(request: RequestContext): CurrentRequest {
  if (!ids.has(request.signal)) ids.set(request.signal, randomUUID());
  return Object.assign(request, { requestId: ids.get(request.signal)! });
}
