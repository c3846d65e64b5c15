import { UriTemplate } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { explain } from '../../errors.ts';
import type { ResourceDefinition, ResourceTemplateDefinition } from '../../server/definitions.ts';
import {
  aFunction,
  aText,
  checkOptions,
  declared,
  type Decorator,
  decorator,
  formSubject,
  presentation,
} from '../declaration.ts';
import { construct, Execution } from '../execution.ts';
import { noApp } from '../app-services.ts';
import { ResourceContext, type ResourceDeclaration } from './resource-context.ts';
import type { ResourceMetadata, ResourceTemplateMetadata } from './metadata.ts';
import { toResult } from './resource-result.ts';

type Names<List> = List extends `${infer First},${infer Rest}`
  ? Names<First> | Names<Rest>
  : List extends `${'+' | '#' | '.' | '/' | '?' | '&'}${infer Name}` | `${infer Name}*`
    ? Names<Name>
    : List;

type Variables<Template> = Template extends `${string}{${infer List}}${infer Rest}`
  ? Names<List> | Variables<Rest>
  : never;

/** The variables of a URI template. */
type TemplateParams<Template extends string> = Record<
  string extends Template ? string : Variables<Template> & string,
  string
>;

type Execute<Params> = { execute: (uri: string, params: Params, context: ResourceContext<Params>) => unknown };

export type ResourceOptions<Template extends string> = (
  | ResourceMetadata
  | (ResourceTemplateMetadata & { uriTemplate: Template })
) &
  Execute<TemplateParams<Template>>;

const anAddress = z
  .string()
  .regex(/^[a-z][a-z\d+.-]*:\S*$/i, 'must start with a scheme and hold no space, as "notes://today" does');

const facts = {
  ...presentation,
  name: aText,
  mimeType: aText.optional(),
  annotations: z
    .strictObject({
      audience: z.array(z.enum(['user', 'assistant'])),
      priority: z.number().min(0).max(1),
      lastModified: z.iso.datetime({ offset: true }),
    })
    .partial()
    .optional(),
};

const resourceOptions = z.strictObject({
  ...facts,
  uri: anAddress.regex(/^[^{]*$/, 'has a variable, so it is the uriTemplate of a @ResourceTemplate'),
  size: z.int().min(0).optional(),
});

const templateOptions = z.strictObject({
  ...facts,
  uriTemplate: anAddress.superRefine((template, context) => {
    try {
      new UriTemplate(template).match('');
    } catch (error) {
      context.addIssue(explain(error));
    }
  }),
  complete: z.record(z.string(), aFunction).optional(),
});

/** The context that a function form is handed. */
class FunctionResource extends ResourceContext {
  execute(uri: string, params: Record<string, string>): unknown {
    return (this.metadata as ResourceOptions<string>).execute(uri, params, this);
  }
}

/**
 * Declares a resource with a fixed URI.
 *
 * @example
 * ```ts
 * @Resource({ name: 'harbours', uri: 'tides://harbours' })
 * class Harbours extends ResourceContext {
 *   execute() {
 *     return ['Brest', 'Dover'];
 *   }
 * }
 * ```
 */
export function Resource(options: ResourceMetadata): Decorator<ResourceContext<any>> {
  return decorator({ name: 'Resource', options, base: ResourceContext }, (subject) => {
    checkOptions(resourceOptions, options, subject);
    return declareResource(options);
  });
}

/**
 * Declares resources by a URI template, in which `{x}` matches one segment and `{+x}` several.
 *
 * @example
 * ```ts
 * @ResourceTemplate({ name: 'tides', uriTemplate: 'tides://harbours/{harbour}' })
 * class Tides extends ResourceContext {
 *   execute(_uri: string, { harbour }: Record<string, string>) {
 *     return { harbour, high: '06:12' };
 *   }
 * }
 * ```
 */
export function ResourceTemplate(options: ResourceTemplateMetadata): Decorator<ResourceContext<any>> {
  return decorator({ name: 'ResourceTemplate', options, base: ResourceContext }, (subject) => {
    checkOptions(templateOptions, options, subject);
    return declareResource(options);
  });
}

/**
 * A resource without a class, with either `uri` or `uriTemplate`, for an app's `resources` or for `createServer`.
 *
 * @example
 * const tides = resource({ name: 'harbours', uri: 'tides://harbours', execute: () => ['Brest', 'Dover'] });
 */
export function resource<Template extends string = ''>(
  options: ResourceOptions<Template>,
): ResourceDefinition | ResourceTemplateDefinition {
  const schema: z.ZodObject = 'uriTemplate' in Object(options) ? templateOptions : resourceOptions;
  checkOptions(schema.extend({ execute: aFunction }), options, formSubject('resource', options));
  const declaration = declareResource(options);
  return declared(declaration.bind(noApp), declaration);
}

function declareResource(metadata: ResourceDeclaration['metadata']): ResourceDeclaration {
  const bind: ResourceDeclaration['bind'] = ({ logger, during }, Context = FunctionResource) => {
    const read: ResourceTemplateDefinition['handler'] = (uri, params, request) =>
      during(request, async (providers) => {
        const context: ResourceContext = construct(Context, { metadata, uri, params, providers, logger, request });
        return toResult(await Execution.outcome(context, () => context.execute(uri, params)), uri, metadata.mimeType);
      });
    if ('uriTemplate' in metadata) return { ...metadata, handler: read };
    return { ...metadata, handler: (uri, request) => read(uri, {}, request) } satisfies ResourceDefinition;
  };
  return { kind: 'resource', metadata, bind };
}
