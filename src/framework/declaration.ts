// What decorators and function forms record. A project may load a second copy of this package, so a declaration is
// found under a shared symbol and never by `instanceof`.
import * as z from 'zod';
import { describeIssues } from '../server/mcp/failures.ts';
import { InvalidOptionsError } from './errors.ts';

const KEY = Symbol.for('skillway.declaration');

export type Class<Instance = unknown> = new (...args: any[]) => Instance;

/** Serves standard decorators, which pass a context, and legacy ones, which do not. */
export type Decorator<Instance = unknown> = (target: Class<Instance>, context?: ClassDecoratorContext) => void;

export interface Declaration {
  kind: 'server' | 'app' | 'provider' | 'tool' | 'prompt' | 'resource' | 'skill';
}

export function declared<Target extends object>(target: Target, declaration: Declaration): Target {
  return Object.defineProperty(target, KEY, { value: declaration, configurable: true });
}

export function isDeclared(target: object): boolean {
  return KEY in target;
}

/** A subclass inherits its parent's. */
export function declarationOf<Found extends Declaration>(target: unknown, kind: Found['kind']): Found | undefined {
  const declaration = (target as { [KEY]?: Found } | undefined)?.[KEY];
  return declaration?.kind === kind ? declaration : undefined;
}

export interface DecoratorRules {
  name: string;
  options: unknown;
  /** The class that a decorated one must extend. */
  base?: abstract new () => unknown;
}

/** `declare` gets the words that name the class in an error, and the class's name. */
export function decorator<Instance>(
  { name, options, base }: DecoratorRules,
  declare: (subject: string, className: string) => Declaration,
): Decorator<Instance> {
  if (typeof options === 'function')
    throw new InvalidOptionsError(`@${name} on ${options.name}`, 'It needs parentheses', `Write @${name}(…).`);
  return (target, context) => {
    const className = context?.name ?? target.name;
    const subject = `@${name} on ${className || 'a class'}`;
    if (typeof target !== 'function' || (context && context.kind !== 'class'))
      throw new InvalidOptionsError(`@${name}`, 'It decorates only classes');
    if (base && !(target.prototype instanceof base))
      throw new InvalidOptionsError(subject, `The class must extend ${base.name}`);
    declared(target, declare(subject, className));
  };
}

/** The words that name a function form in an error. */
export function formSubject(form: string, options: { name?: unknown } | undefined): string {
  return typeof options?.name === 'string' ? `${form}(${JSON.stringify(options.name)})` : `${form}()`;
}

export function checkOptions<Output>(schema: z.ZodType<Output>, options: unknown, subject: string): Output {
  const { data, error } = schema.safeParse(options);
  if (error) throw new InvalidOptionsError(subject, describeIssues(error.issues));
  return data;
}

export const aText = z.string().regex(/\S/, 'must not be empty');

/** An option of FrontMCP's that has no meaning here. Ignoring one could leave a server open, or a URI wrong. */
export const unsupported = (instead: string) => z.never(`is not supported; ${instead}`).optional();

export const aFunction = z.custom<(...args: any[]) => any>(
  (value) => typeof value === 'function',
  'must be a function',
);

/** The options with which tools, prompts and resources all present themselves. */
export const presentation = {
  title: z.string().optional(),
  description: z.string().optional(),
  icons: z.array(z.looseObject({ src: aText })).optional(),
  _meta: z.record(z.string(), z.unknown()).optional(),
};

/** A list of things with names that must differ. */
export function namedList<Item extends { name: string }>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(item).superRefine((items, context) => {
    const seen = new Set<string>();
    for (const { name } of items) {
      if (seen.has(name)) context.addIssue(`"${name}" is listed twice`);
      seen.add(name);
    }
  });
}
