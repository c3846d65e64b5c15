import type { Implementation } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { isMapping } from '../format/yaml.ts';
import type { ExtraOptions, ListenOptions, ServerOptions } from '../server/api.ts';
import type { Definitions, PromptDefinition, ToolDefinition } from '../server/definitions.ts';
import type { SourceInput } from '../skills/api.ts';
import {
  aText,
  checkOptions,
  type Class,
  type Declaration,
  declarationOf,
  type Decorator,
  decorator,
  isDeclared,
  unsupported,
} from './declaration.ts';
import { LogLevel } from './logger.ts';
import { aProvider, type ProviderEntry } from './providers/provider.ts';
import { TOOL_VALIDATIONS, type ToolValidation } from './skills/validation-report.ts';

/** Each list takes decorated classes, function forms and plain definitions. */
export interface Members {
  /** An app's handlers see its own, then the server's. */
  providers?: readonly ProviderEntry[];
  tools?: readonly (Class | ToolDefinition)[];
  prompts?: readonly (Class | PromptDefinition)[];
  /** Templates too. */
  resources?: readonly (Class | NonNullable<Definitions['resources']>[number])[];
  /** Folders and other sources too. */
  skills?: readonly (Class | SourceInput)[];
}

export interface AppOptions extends Members {
  name: string;
  /** Default: the name. */
  id?: string;
  description?: string;
}

export interface ServerMetadata
  extends Members, Omit<ExtraOptions, 'promptFolders' | 'onDiagnostic'>, Pick<ServerOptions, 'embeddings'> {
  info: Implementation;
  apps?: readonly Class[];
  /** Has no effect, as defining a class starts nothing. */
  serve?: boolean;
  /** For the model. */
  instructions?: string;
  /** Where `serve()` listens, and the command with `--http`. */
  http?: Pick<ListenOptions, 'port' | 'host'>;
  /** The level of `this.logger`. Default: `info`. */
  logging?: { level?: LogLevel };
  skillsConfig?: {
    /** False serves no skills, from code or from folders. Default: whether there are any. */
    enabled?: boolean;
    /** `strict` stops the start when a skill lacks a required tool or its `url` fails. Default: `warn`. */
    validation?: ToolValidation;
  };
}

export interface AppDeclaration {
  kind: 'app';
  metadata: AppOptions;
}

export interface ServerDeclaration {
  kind: 'server';
  metadata: ServerMetadata;
}

/** A list of what is declared as `kind`, or passes `isPlain`. */
function listOf(kind: Declaration['kind'], decoratorName: string, isPlain: (entry: unknown) => boolean) {
  const fault = (entry: unknown): string => {
    if (entry === undefined) return 'is undefined, as a circular import can leave it';
    return `${typeof entry === 'function' ? entry.name : 'it'} is no class with ${decoratorName}`;
  };
  const check = (entry: unknown): boolean => declarationOf(entry, kind) !== undefined || isPlain(entry);
  return z.array(z.custom(check, { error: ({ input }) => fault(input) })).optional();
}

const isPlainDefinition = (entry: unknown): boolean =>
  isMapping(entry) && typeof entry.handler === 'function' && !isDeclared(entry);
const isSource = (entry: unknown): boolean =>
  typeof entry === 'string' || entry instanceof URL || (isMapping(entry) && 'scan' in entry);

const members = {
  providers: z.array(aProvider).optional(),
  tools: listOf('tool', '@Tool', isPlainDefinition),
  prompts: listOf('prompt', '@Prompt', isPlainDefinition),
  resources: listOf('resource', '@Resource', isPlainDefinition),
  skills: listOf('skill', '@Skill', isSource),
  auth: unsupported('sign-in is an option of serve() and of the command'),
  agents: unsupported('call skillway/agent from a tool'),
};

const appOptions = z.strictObject({
  ...members,
  name: aText,
  id: aText.optional(),
  description: z.string().optional(),
});

const serverOptions = z.strictObject({
  ...members,
  info: z.looseObject({ name: aText, version: aText }),
  apps: listOf('app', '@App', () => false),
  serve: z.boolean().optional(),
  instructions: z.string().optional(),
  http: z
    .strictObject({
      port: z.int().min(0).max(65_535),
      host: aText,
      entryPath: unsupported('the endpoint is /mcp'),
      cors: unsupported('pass allowedHosts to serve()'),
      security: unsupported('set http.host'),
    })
    .partial()
    .optional(),
  logging: z.strictObject({ level: z.enum(LogLevel).optional() }).optional(),
  skillsConfig: z
    .strictObject({ enabled: z.boolean(), validation: z.enum(TOOL_VALIDATIONS) })
    .partial()
    .optional(),
  embeddings: z.union([z.boolean(), z.string(), z.custom((value) => typeof value === 'object')]).optional(),
  toolSearch: z.enum(['none', 'regex', 'bm25']).optional(),
  toolSearchMaxResults: z.int().positive().optional(),
  alwaysVisible: z.array(aText).optional(),
  promptTools: z.boolean().optional(),
  promptResources: z.boolean().optional(),
});

/**
 * Groups tools, prompts, resources and skills with the providers that they share.
 *
 * @example
 * ```ts
 * @App({ name: 'sailing', tools: [TideTimes], skills: ['./skills'] })
 * class Sailing {}
 * ```
 */
export function App(options: AppOptions): Decorator {
  return decorator({ name: 'App', options }, (subject): AppDeclaration => {
    checkOptions(appOptions, options, subject);
    return { kind: 'app', metadata: options };
  });
}

/**
 * Declares a server, but does not start it. Start it with `serve`, `connect` or `skillway serve server.ts`.
 *
 * @example
 * ```ts
 * @FrontMcp({ info: { name: 'harbour', version: '1.0.0' }, tools: [TideTimes] })
 * class Harbour {}
 * ```
 */
export function FrontMcp(options: ServerMetadata): Decorator {
  return decorator({ name: 'FrontMcp', options }, (subject): ServerDeclaration => {
    checkOptions(serverOptions, options, subject);
    return { kind: 'server', metadata: options };
  });
}
