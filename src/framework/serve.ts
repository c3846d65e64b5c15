import { explain } from '../errors.ts';
import type { ListenOptions, ServerOptions, SkillServer } from '../server/api.ts';
import { createServer } from '../server/create-server.ts';
import type { Definitions } from '../server/definitions.ts';
import { levelOf } from '../server/observe/level.ts';
import type { SourceInput } from '../skills/api.ts';
import type { ServerDeclaration, ServerMetadata } from './app.ts';
import { compile } from './compile.ts';
import { type Class, declarationOf } from './declaration.ts';
import { InvalidOptionsError } from './errors.ts';
import { logToStderr } from './logger.ts';
import type { Scope } from './scope.ts';

/** These win over the decorator's. */
export interface BuildOptions extends Omit<ServerOptions, keyof Definitions | 'skills'> {
  /** Served beside the skills in code. If names clash, the skill in code wins. */
  skills?: SourceInput | readonly SourceInput[];
}

export interface DeclaredServer extends SkillServer {
  readonly scope: Scope;
}

export interface ServeOptions extends BuildOptions, ListenOptions {
  /** Serve HTTP, not stdio. Default: whether there is a `port`, or the decorator has `http`. */
  http?: boolean;
}

/**
 * Creates the providers and the server of a `@FrontMcp` class, but does not start listening.
 *
 * @example
 * const server = await buildServer(Harbour, { skills: './skills' });
 * const handle = (request: Request) => server.fetch(request);
 */
export async function buildServer(Server: Class, options: BuildOptions = {}): Promise<DeclaredServer> {
  const metadata = metadataOf(Server);
  const { definitions, sources, scope, dispose } = await compile(metadata, {
    sources: [options.skills ?? []].flat(),
    publish: async () => (await server.opened)?.refresh(),
  });
  const { logger } = scope;
  const { info, instructions, toolSearch, toolSearchMaxResults, alwaysVisible, promptTools, promptResources } =
    metadata;
  let server: SkillServer;
  try {
    server = createServer({
      info,
      instructions,
      toolSearch,
      toolSearchMaxResults,
      alwaysVisible,
      promptTools,
      promptResources,
      embeddings: metadata.embeddings,
      onNotice: (message) => logger.info(message),
      onError(error) {
        const level = levelOf(error) ?? 'debug';
        logger[level === 'warning' ? 'warn' : level](explain(error));
      },
      ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
      ...definitions,
      skills: sources,
      async onClose() {
        await dispose();
        await options.onClose?.();
      },
    });
  } catch (error) {
    await dispose();
    throw error;
  }
  return Object.assign(server, { scope });
}

/** Like `buildServer`, but waits for the skills, and logs those that could not be loaded. */
export async function openServer(Server: Class, options?: BuildOptions): Promise<DeclaredServer> {
  const server = await buildServer(Server, options);
  const skills = await closingOnFailure(server, server.ready);
  for (const { severity, path, message } of skills?.diagnostics ?? [])
    if (severity === 'error') server.scope.logger.error(`Not loaded: ${path}: ${message}`);
  return server;
}

/**
 * Starts a `@FrontMcp` class, and resolves once it answers.
 *
 * @example
 * const server = await serve(Harbour, { port: 3000, skills: './skills' });
 * console.log(server.url);
 */
export async function serve(
  Server: Class,
  options: ServeOptions = {},
): Promise<DeclaredServer & { url?: string; port?: number }> {
  const usual = metadataOf(Server).http;
  const { http = (options.port ?? usual) !== undefined, port, host, public: isPublic, ...rest } = options;
  if (!http) logToStderr();
  const server = await openServer(Server, rest);
  if (!http) return closingOnFailure(server, server.stdio()).then(() => server);
  const listening = server.listen({ port: port ?? usual?.port, host: host ?? usual?.host, public: isPublic });
  return Object.assign(server, await closingOnFailure(server, listening));
}

export function metadataOf(Server: Class): ServerMetadata {
  const declaration = declarationOf<ServerDeclaration>(Server, 'server');
  if (!declaration) throw new InvalidOptionsError(Server?.name || 'The server', 'It is no class with @FrontMcp');
  return declaration.metadata;
}

async function closingOnFailure<Result>(server: SkillServer, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    await server.close();
    throw error;
  }
}
