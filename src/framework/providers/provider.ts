import { types } from 'node:util';
import * as z from 'zod';
import type { Awaitable } from '../../server/definitions.ts';
import {
  aFunction,
  aText,
  checkOptions,
  type Class,
  declarationOf,
  type Decorator,
  decorator,
} from '../declaration.ts';
import { type InjectionToken, nameOf } from './token.ts';

/** `GLOBAL` is one for the server. `REQUEST` is one for each request, and so are `CONTEXT` and `SESSION`. */
export const ProviderScope = { GLOBAL: 'global', REQUEST: 'request', CONTEXT: 'context', SESSION: 'session' } as const;
export type ProviderScope = (typeof ProviderScope)[keyof typeof ProviderScope];

export interface ProviderOptions {
  /** Default: the class's name, or the token's. */
  name?: string;
  id?: string;
  description?: string;
  /** Default: `global`. */
  scope?: ProviderScope;
  /** What the constructor or the factory takes. As a function, it may name classes that are defined later. */
  inject?: readonly InjectionToken[] | (() => readonly InjectionToken[]);
  /** Default: the value's own `[Symbol.asyncDispose]`, `[Symbol.dispose]` or `dispose`. */
  dispose?: (value: any) => Awaitable<unknown>;
}

export type ProviderEntry =
  | Class
  | (ProviderOptions & { provide: InjectionToken } & (
        | { useClass: Class }
        | { useValue: unknown }
        | { useFactory: (...dependencies: any[]) => unknown }
      ));

/** How to make one dependency, whichever form it was listed in. */
export interface Recipe extends Pick<ProviderOptions, 'dispose'> {
  name: string;
  token: InjectionToken;
  perRequest: boolean;
  /** A factory's promise is awaited; one that is known to be async runs ahead of the handler. */
  form: 'class' | 'value' | 'factory' | 'async factory';
  /** How many arguments `make` cannot do without. */
  arity: number;
  inject(): readonly InjectionToken[];
  make(dependencies: unknown[]): unknown;
}

interface ProviderDeclaration {
  kind: 'provider';
  options: ProviderOptions;
}

const aToken = z.custom((token) => {
  return typeof token === 'string' || typeof token === 'symbol' || typeof Object(token).name === 'string';
}, 'must be a Token, a class, a string or a symbol');

const providerOptions = z.strictObject({
  name: aText.optional(),
  id: aText.optional(),
  description: z.string().optional(),
  scope: z.enum(ProviderScope).optional(),
  inject: z.union([z.array(aToken), aFunction], 'must be a list of tokens, or a function that gives one').optional(),
  dispose: aFunction.optional(),
});

const providerObject = providerOptions
  .extend({
    provide: aToken,
    useClass: aFunction.optional(),
    useValue: z.unknown().optional(),
    useFactory: aFunction.optional(),
  })
  .refine(
    (entry) => [entry.useClass, 'useValue' in entry, entry.useFactory].filter(Boolean).length === 1,
    'needs one of useClass, useValue and useFactory',
  )
  .refine(
    (entry) => !('useValue' in entry) || (entry.scope ?? 'global') === 'global',
    'all callers share a useValue, so one for each request needs useFactory',
  );

/** Checks an entry of `providers`. */
export const aProvider = z.unknown().superRefine((entry, context) => {
  if (typeof entry === 'function') return;
  for (const { message, path } of providerObject.safeParse(entry).error?.issues ?? [])
    context.addIssue({ code: 'custom', message, path });
});

/**
 * Describes a class that is listed under `providers`.
 *
 * @example
 * ```ts
 * @Provider({ scope: 'request' })
 * class Basket {
 *   readonly items: string[] = [];
 * }
 * ```
 */
export function Provider(options: ProviderOptions = {}): Decorator {
  return decorator({ name: 'Provider', options }, (subject, name): ProviderDeclaration => {
    checkOptions(providerOptions, options, subject);
    return { kind: 'provider', options: { ...options, name: options.name ?? name } };
  });
}

export function recipeOf(entry: ProviderEntry): Recipe {
  if (typeof entry === 'function') return recipeOf({ provide: entry, useClass: entry });
  const ofClass = 'useClass' in entry ? declarationOf<ProviderDeclaration>(entry.useClass, 'provider') : undefined;
  const { name = nameOf(entry.provide), scope = 'global', inject = [], dispose } = { ...ofClass?.options, ...entry };
  const recipe = {
    name,
    token: entry.provide,
    perRequest: scope !== 'global',
    inject: typeof inject === 'function' ? inject : () => inject,
    dispose,
  };
  if ('useValue' in entry) return { ...recipe, form: 'value', arity: 0, make: () => entry.useValue };
  if ('useClass' in entry)
    return { ...recipe, form: 'class', arity: entry.useClass.length, make: (needs) => new entry.useClass(...needs) };
  const form = types.isAsyncFunction(entry.useFactory) ? 'async factory' : 'factory';
  return { ...recipe, form, arity: entry.useFactory.length, make: (needs) => entry.useFactory(...needs) };
}
