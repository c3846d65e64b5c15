import {
  InMemoryServerEventBus,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
  type JSONRPCRequest,
  type McpServer,
  type Result,
  type Server,
  type ServerContext,
  type ServerEventBus,
} from '@modelcontextprotocol/server';
import { SkillwayError } from '../errors.ts';
import type { Skills } from '../skills/api.ts';
import type { CatalogOptions } from './api.ts';
import { isSkillCursor } from './catalog/pages.ts';
import { ServedCatalog } from './catalog/served-catalog.ts';
import { FILES_TEMPLATE } from './catalog/skill-resources.ts';
import { serveSkillsExtension } from './catalog/skills-extension.ts';
import { resolveSkillUri } from '../catalog/uri.ts';
import { Call, type CallServices } from './mcp/call.ts';
import { notificationOf, notifierOf } from './mcp/changes.ts';
import { handleRequest, type FeatureMethod } from './mcp/handlers.ts';
import { indexBy } from './mcp/index-by.ts';
import { Features } from './mcp/features.ts';

export interface AddSkillsOptions extends CatalogOptions {
  /** Set to false on stdio, so that `load_skill` gives a skill's folder. Default: true, which shows no path. */
  remote?: boolean;
}

/** The field that holds each list's items, and the field that names an item. */
const LISTS = {
  'tools/list': ['tools', 'name'],
  'prompts/list': ['prompts', 'name'],
  'resources/list': ['resources', 'uri'],
  'resources/templates/list': ['resourceTemplates', 'uriTemplate'],
} as const;

/** A server may be built for every request, so one that is dropped must stop listening to the catalog. */
const abandoned = new FinalizationRegistry<ServedCatalog>((catalog) => catalog.release());

/**
 * Adds a catalog to a server of the official SDK, before it connects: the skills extension, resources, tools and
 * prompt, beside whatever the server offers itself. The catalog stays yours to close.
 *
 * @example
 * const server = new McpServer({ name: 'mine', version: '1.0.0' }, { instructions: skills.instructions() });
 * addSkills(server, skills);
 */
export function addSkills(mcp: McpServer, skills: Skills, { remote = true, ...options }: AddSkillsOptions = {}): void {
  const { server } = mcp;
  if (typeof server?.use !== 'function') {
    throw new SkillwayError(
      'unsupported-sdk',
      'addSkills needs an McpServer of @modelcontextprotocol/server 2.6 or later.',
      {
        hint: 'With @modelcontextprotocol/sdk (version 1), register the tools of toolList(skills.tools()) yourself, or serve the skills with createServer.',
      },
    );
  }
  const bus = new InMemoryServerEventBus();
  const notify = notifierOf(bus);
  const changing = { listChanged: true };
  server.registerCapabilities({ tools: changing, prompts: {}, resources: changing, completions: {} });

  const catalog = new ServedCatalog(async () => skills, options, { bus });
  const features = new Features({}, catalog);
  const services: CallServices = {
    remote,
    notify,
    onError: (error) => server.onerror?.(error instanceof Error ? error : new Error(String(error))),
    callTool: (name, input, call) => features.callTool(name, input, call),
  };
  const callOf = (context: ServerContext) => new Call(context, services);
  const ours = (method: FeatureMethod, { params }: JSONRPCRequest, context: ServerContext): Promise<Result> =>
    handleRequest(method, params as never, features, callOf(context), server);

  serveSkillsExtension(server, catalog, callOf);
  forwardListChanges(bus, new WeakRef(server));
  abandoned.register(server, catalog);

  const claims: Partial<Record<FeatureMethod, (request: unknown) => boolean>> = {
    'tools/call': (request) => isSpecType.CallToolRequest(request) && features.tools.has(request.params.name),
    'prompts/get': (request) => isSpecType.GetPromptRequest(request) && features.prompts.has(request.params.name),
    'resources/read': (request) =>
      isSpecType.ReadResourceRequest(request) && !!resolveSkillUri(request.params.uri, skills),
    'completion/complete'(request) {
      const ref = isSpecType.CompleteRequest(request) && request.params.ref;
      return ref && (ref.type === 'ref/prompt' ? features.prompts.has(ref.name) : ref.uri === FILES_TEMPLATE);
    },
  };
  for (const [method, isOurs] of Object.entries(claims)) {
    server.use(method, (request, context, next) =>
      isOurs(request) ? ours(method as FeatureMethod, request, context) : next(request, context).catch(unclaimed),
    );
  }

  for (const [method, [field, key]] of Object.entries(LISTS)) {
    server.use(method, async (request, context, next) => {
      const cursor = request.params?.cursor;
      if (typeof cursor === 'string' && isSkillCursor(cursor)) return ours(method as FeatureMethod, request, context);
      const theirs: Result = await next(request, context).catch((error: unknown) =>
        isUnhandled(error) ? {} : Promise.reject(error),
      );
      if (theirs.nextCursor) return theirs;
      const added = await ours(method as FeatureMethod, { ...request, params: {} }, context);
      return { ...theirs, ...added, [field]: joined(theirs[field], added[field], key) };
    });
  }
}

function forwardListChanges(bus: ServerEventBus, server: WeakRef<Server>): void {
  bus.subscribe((event) => {
    // A server that is not connected has nobody to tell.
    if (event.kind !== 'resource_updated')
      server
        .deref()
        ?.notification(notificationOf(event))
        .catch(() => {});
  });
}

function isUnhandled(error: unknown): boolean {
  return error instanceof ProtocolError && error.code === Number(ProtocolErrorCode.MethodNotFound);
}

/**
 * The server has no handler of its own for this method. skillway serves it, so answer "not found" and not "unknown
 * method".
 */
function unclaimed(error: unknown): never {
  throw isUnhandled(error)
    ? new ProtocolError(ProtocolErrorCode.InvalidParams, 'Nothing has that name or URI.')
    : error;
}

function joined(theirs: unknown, added: unknown, key: string): unknown[] {
  const items = [theirs ?? [], added].flat() as Record<string, string>[];
  return [...indexBy(items, (item) => item[key], key).values()];
}
