import type { Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { isMapping } from '../../format/yaml.ts';
import type { Schema } from '../../server/definitions.ts';
import { aText, presentation } from '../declaration.ts';

/** A plain object of zod fields, or a whole Standard Schema that can give its JSON Schema. */
export type ObjectSchema = z.ZodRawShape | Schema;

export const VALUE_OUTPUTS = { string: z.string(), number: z.number(), boolean: z.boolean() };
const BLOCK_OUTPUTS = ['image', 'audio', 'resource', 'resource_link'] as const;

export type OutputSchema = ObjectSchema | keyof typeof VALUE_OUTPUTS | (typeof BLOCK_OUTPUTS)[number];

/** What a handler gets from an `inputSchema`, with its defaults filled in. */
export type ToolInput<S> =
  S extends Schema<infer Input> ? Input : S extends z.ZodRawShape ? z.output<z.ZodObject<S>> : never;

/** What a handler may return for an `outputSchema`. */
export type ToolOutput<S> = S extends keyof typeof VALUE_OUTPUTS
  ? z.input<(typeof VALUE_OUTPUTS)[S]>
  : S extends z.ZodType
    ? z.input<S>
    : S extends z.ZodRawShape
      ? z.input<z.ZodObject<S>>
      : unknown;

export interface ToolMetadata<In = ObjectSchema, Out = OutputSchema | undefined> extends Pick<
  Tool,
  'title' | 'description' | 'annotations' | 'icons' | '_meta'
> {
  /** Up to 128 letters, digits, `_`, `-` and `.`. */
  name: string;
  /** Default: no arguments. */
  inputSchema?: In;
  /** A result that does not match this schema is an error, and fields that the schema does not name are dropped. */
  outputSchema?: Out;
  /** For your own code. Default: the name. */
  id?: string;
  tags?: readonly string[];
  /** They follow the description. */
  examples?: readonly { description?: string; input: Record<string, unknown>; output?: unknown }[];
  /** `hidden` is unlisted, and `internal` is for `callTool` alone. Default: `public`. */
  visibility?: 'public' | 'hidden' | 'internal';
  /** The same as `visibility: 'hidden'`. */
  hideFromDiscovery?: boolean;
}

const isWhole = (schema: object): schema is Schema => '~standard' in schema;

function isObjectSchema(schema: unknown): boolean {
  if (typeof schema === 'function') return isWhole(schema);
  return isMapping(schema) && (isWhole(schema) || Object.values(schema).every((field) => '_zod' in Object(field)));
}

const SCHEMA_FAULT = 'must be a zod 4 schema or an object of them, such as { city: z.string() }';

export const toolOptions = z.strictObject({
  ...presentation,
  name: z.string().regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, "_", "-" and "."'),
  inputSchema: z.custom(isObjectSchema, SCHEMA_FAULT).optional(),
  outputSchema: z
    .union([z.enum([...Object.keys(VALUE_OUTPUTS), ...BLOCK_OUTPUTS]), z.custom(isObjectSchema)], SCHEMA_FAULT)
    .optional(),
  annotations: z.object({ title: z.string() }).partial().catchall(z.boolean().optional()).optional(),
  id: aText.optional(),
  tags: z.array(aText).optional(),
  examples: z
    .array(
      z.strictObject({
        description: z.string().optional(),
        input: z.record(z.string(), z.json()),
        output: z.json().optional(),
      }),
    )
    .optional(),
  visibility: z.enum(['public', 'hidden', 'internal']).optional(),
  hideFromDiscovery: z.boolean().optional(),
});

export function wholeSchema(schema: ObjectSchema): Schema {
  return isWhole(schema) ? schema : z.object(schema);
}

export function visibilityOf({ visibility = 'public', hideFromDiscovery }: ToolMetadata): typeof visibility {
  return hideFromDiscovery && visibility === 'public' ? 'hidden' : visibility;
}
