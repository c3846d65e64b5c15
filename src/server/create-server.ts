import { randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { createRequestStateCodec, InMemoryServerEventBus, type Transport } from '@modelcontextprotocol/server';
import { isPostgresUrl } from '../database/url.ts';
import { explain, SkillwayError } from '../errors.ts';
import type { Skills, SourceInput } from '../skills/api.ts';
import { openByWords } from '../skills/open-skills.ts';
import { version } from '../version.ts';
import { Access } from './access/access.ts';
import { subjectOf } from './access/identity.ts';
import { perGrant } from './access/policy.ts';
import type { ServerOptions, SkillServer } from './api.ts';
import { hookTool } from './catalog/hook-tool.ts';
import { ServedCatalog, type Opener } from './catalog/served-catalog.ts';
import { SKILL_PROMPT } from './catalog/skill-prompt.ts';
import type { Definitions, SkillDefinition } from './definitions.ts';
import { extrasOf } from './extras.ts';
import type { HttpFace } from './http/http-face.ts';
import { notifierOf } from './mcp/changes.ts';
import { serveConnection } from './mcp/connection.ts';
import { Features } from './mcp/features.ts';
import type { ServerRuntime } from './runtime.ts';
import { StdioTransport } from './mcp/stdio-transport.ts';
import { Activity } from './observe/activity.ts';

/**
 * If a source fails within this time, as a mistyped folder does, the start fails. The start does not wait any longer.
 */
const EARLY_FAILURE_MS = 100;
/** How long a handshake waits for the catalog: for its line in the instructions, and for a host's first prompt hook. */
const HANDSHAKE_WAIT_MS = { usual: 1000, withHook: 5000 };

/**
 * An MCP server of skills, tools, prompts and resources, for clients of both protocol generations.
 *
 * @example
 * const server = createServer({ skills: './skills' });
 * const { url } = await server.listen({ port: 3000 });
 */
export function createServer(options: ServerOptions = {}): SkillServer {
  const { onError = () => {} } = options;
  const access = new Access(options, onError);
  const { policy } = access;
  const activity = new Activity(options, isOpen(options.skills) ? [] : [options.skills ?? []].flat(), onError);
  const bus = new InMemoryServerEventBus(onError);
  const notify = notifierOf(bus);
  const closing = new AbortController();
  let definitions: Definitions = options;
  const extras = extrasOf(options, () => [
    ...(options.skills === undefined ? [] : [SKILL_PROMPT]),
    ...(definitions.prompts ?? []).map(({ name }) => name),
  ]);
  let vectorsPrepared: Promise<void> | undefined;
  const open: typeof openByWords = async (...what) => {
    const result = await openByWords(...what);
    vectorsPrepared = result.prepared;
    vectorsPrepared.catch((error: unknown) => closing.signal.aborted || onError(error));
    return result;
  };
  const catalog =
    options.skills === undefined
      ? undefined
      : new ServedCatalog(openerOf(options, open, closing.signal, onDatabaseDown), options, {
          bus,
          policy,
          usage: activity,
        });
  const opened = Promise.resolve(catalog?.ready);
  // Requests are answered by words meanwhile.
  const ready = opened.then((skills) => Promise.resolve(vectorsPrepared).then(() => skills));
  ready.catch(() => {});
  access.followFiles(closing.signal);
  access.listeners.add((what) => {
    if (what !== 'policy') return;
    notify.toolsChanged();
    notify.promptsChanged();
    notify.resourcesChanged();
  });
  const connections = new Set<{ close(): Promise<void> }>();
  let http: Promise<HttpFace> | undefined;

  /**
   * A replica waits for its database. But if a host started the server over stdio, it fails, so that the host sees the
   * error.
   */
  function onDatabaseDown(reason: SkillwayError): void {
    if (connections.size > 0) throw reason;
    onError(new SkillwayError('source-down', `Waiting for the database, and answering 503. ${explain(reason)}`));
  }

  async function closeCatalog(): Promise<void> {
    closing.abort();
    catalog?.release();
    const skills = await catalog?.ready.catch(() => undefined);
    if (skills !== options.skills) await skills?.close();
  }

  /** Throws if any definition is invalid. What each grant may use is worked out when it is first needed. */
  function featuresOf(given: Definitions): ServerRuntime['featuresFor'] {
    const extended = extras.extend(given);
    const answering = { nativeFolders: options.nativeFolders ?? [], prepared: ready };
    const hook = catalog ? [hookTool(catalog, answering, (ids) => activity.suggested(ids))] : [];
    const whole = new Features({ ...extended, unlistedTools: [...(extended.unlistedTools ?? []), ...hook] }, catalog);
    const part = perGrant((grant) => new Features(extras.extend(given, grant), catalog));
    return (caller) => {
      const grant = policy?.grantOf(caller);
      return grant ? part(grant) : whole;
    };
  }

  function beforeHandshake(): Promise<unknown> {
    const [opening, longest] = options.nativeFolders
      ? [ready.then(loadModel).catch(() => {}), HANDSHAKE_WAIT_MS.withHook]
      : [catalog?.openOrSlow, HANDSHAKE_WAIT_MS.usual];
    return Promise.race([opening, setTimeout(longest, undefined, { ref: false })]);
  }

  let runtime: ServerRuntime;
  try {
    runtime = {
      info: options.info ?? { name: 'skillway', version },
      instructions: () => [catalog?.instructions, options.instructions].filter(Boolean).join('\n\n') || undefined,
      beforeHandshake,
      catalog,
      featuresFor: featuresOf(definitions),
      access,
      activity,
      stateCodec: createRequestStateCodec({
        key: options.stateKey ?? randomBytes(32),
        bind: ({ mcpReq, http }) =>
          JSON.stringify([mcpReq.method, http?.authInfo?.clientId, subjectOf(http?.authInfo)]),
      }),
      bus,
      notify,
      onError,
    };
  } catch (error) {
    closeCatalog().catch(onError);
    throw error;
  }

  function offerPromptFiles(textsDiffer: boolean): void {
    try {
      runtime.featuresFor = featuresOf(definitions);
    } catch (error) {
      return onError(error);
    }
    if (!textsDiffer) return;
    notify.promptsChanged();
    notify.resourcesChanged();
  }
  if (options.watch !== false) extras.library?.watch(offerPromptFiles);

  let stopping: Promise<void> | undefined;
  let onClosed!: () => void;
  const closed = new Promise<void>((resolve) => (onClosed = resolve));

  async function stop(): Promise<void> {
    await Promise.all([
      http?.then((face) => face.close()),
      extras.library?.close(),
      ...Array.from(connections, (connection) => connection.close()),
    ]);
    await Promise.all([closeCatalog(), activity.usage?.close()]);
    await options.onClose?.();
  }
  const close = (): Promise<void> => (stopping ??= stop().finally(onClosed));

  function requireOpen(): void {
    if (stopping) throw new SkillwayError('server-closed', 'The server has been closed.');
  }

  function httpFace(): Promise<HttpFace> {
    requireOpen();
    return (http ??= import('./http/http-face.ts').then(({ openHttp }) => openHttp(runtime, options)));
  }

  async function failEarly(): Promise<void> {
    try {
      await Promise.race([catalog?.sized, setTimeout(EARLY_FAILURE_MS, undefined, { ref: false })]);
    } catch (error) {
      if (stopping) return;
      await close();
      throw error;
    }
  }

  async function connect(transport: Transport, onEnd?: () => void): Promise<void> {
    requireOpen();
    if (options.policy !== undefined)
      throw new SkillwayError('bad-setting', 'A policy holds only over HTTP, where callers sign in.');
    const connection = serveConnection(runtime, transport, () => {
      connections.delete(connection);
      onEnd?.();
    });
    connections.add(connection);
    await failEarly();
  }

  return {
    opened,
    ready,
    closed,
    notify,
    update(changed) {
      runtime.featuresFor = featuresOf({ ...definitions, ...changed });
      definitions = { ...definitions, ...changed };
      if (changed.tools) notify.toolsChanged();
      if (changed.prompts) notify.promptsChanged();
      if (changed.resources || changed.prompts) notify.resourcesChanged();
    },
    reload: () => access.reload(),
    async listen(listenOptions) {
      const address = await (await httpFace()).listen(listenOptions);
      await failEarly();
      return address;
    },
    stdio: () => connect(new StdioTransport(), () => void close().catch(onError)),
    connect: (transport) => connect(transport),
    fetch: async (request, fetchOptions) => (await httpFace()).fetch(request, fetchOptions),
    middleware: async (request, response) => (await httpFace()).middleware(request, response),
    close,
  };
}

function openerOf(
  options: ServerOptions,
  open: typeof openByWords,
  signal: AbortSignal,
  onDatabaseDown: (reason: SkillwayError) => void,
): Opener {
  const { skills = [], watch = true, cache, pin, embeddings, onNotice, onEmbedProgress } = options;
  if (isOpen(skills)) return async () => skills;
  const sources = [skills].flat().map((source) => (namesTools(source) ? source.withTools(options) : source));
  const databases = sources
    .filter((source) => typeof source === 'string' || source instanceof URL)
    .map(String)
    .filter(isPostgresUrl);
  return async (onProgress, onWaiting) => {
    const onDown = (reason: SkillwayError): void => {
      onDatabaseDown(reason);
      onWaiting();
    };
    for (const url of databases)
      await (await import('../sources/postgres/wait.ts')).waitForDatabase(url, onDown, signal);
    return (
      await open(sources, {
        watch,
        fetchLater: true,
        cache,
        pin,
        embeddings,
        onNotice,
        onEmbedProgress,
        onProgress,
        signal,
      })
    ).skills;
  };
}

/** Runs one search to load a local embedding model, so that the user's first prompt does not wait for it. */
async function loadModel(skills: Skills | undefined): Promise<void> {
  if (skills && !skills.searchMode.usesProvider) await skills.search('skill');
}

function namesTools(source: SourceInput): source is SkillDefinition {
  return typeof source === 'object' && 'withTools' in source;
}

function isOpen(skills: ServerOptions['skills']): skills is Skills {
  return typeof skills === 'object' && 'onChange' in skills;
}
