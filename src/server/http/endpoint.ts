import { setTimeout } from 'node:timers/promises';
import {
  createMcpHandler,
  isJsonContentType,
  isJSONRPCNotification,
  isJSONRPCResponse,
  LATEST_PROTOCOL_VERSION,
  ProtocolErrorCode,
  type McpHttpHandler,
  type McpServerFactory,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { Turns } from '../../pace.ts';
import { subjectOf } from '../access/identity.ts';
import { AnswerCache, cacheKey } from '../catalog/answer-cache.ts';
import { notificationOf, Subscriptions } from '../mcp/changes.ts';
import { MODERN_REVISION, sdkServer } from '../mcp/sdk-server.ts';
import type { Visit } from '../observe/monitor.ts';
import { noteMessage } from '../observe/operations.ts';
import type { ServerRuntime } from '../runtime.ts';
import { serveBatch } from './batch.ts';
import { errorResponse } from './error-response.ts';
import { EventStream } from './event-stream.ts';
import { shapeFault } from './json-shape.ts';
import { Listeners } from './listeners.ts';
import { ordinaryRequest } from './ordinary-request.ts';
import { headersOf, type Post, serveWebPost } from './post.ts';
import { SESSION_HEADER, withSession } from './session.ts';
import { closingOf, type Exchange, SharedTransport } from './shared-transport.ts';
import { siteAddress } from './site-address.ts';

/**
 * Streamable HTTP without stored sessions. A request is answered by the first of these that can:
 * 1. The answer cache, for a repeated read of a skill.
 * 2. One long-lived SDK server for each protocol generation, for any other ordinary request.
 * 3. The SDK's own handler, which builds a server for the request: for handshakes, listening and every refusal.
 */
export class McpEndpoint {
  readonly listeners: Listeners;
  readonly #runtime: ServerRuntime;
  readonly #sdk: McpHttpHandler;
  readonly #shared: Record<ProtocolEra, SharedTransport>;
  readonly #subscriptions = new Subscriptions();
  readonly #cache = new AnswerCache();
  readonly #factory: McpServerFactory = ({ authInfo, requestInfo }) => {
    const { headerTools } = this.#runtime.featuresFor({ authInfo, remote: true });
    const checkedTool = headerTools.get(requestInfo?.headers.get('mcp-name') ?? '');
    const site = requestInfo && siteAddress(headersOf(requestInfo), this.#runtime.access.publicEndpoint);
    return sdkServer(this.#runtime, {
      remote: true,
      subscriptions: this.#subscriptions,
      checkedTool,
      exchangeOf: () => ({ site }),
      turns: new Turns(),
    });
  };

  private constructor(runtime: ServerRuntime) {
    this.#runtime = runtime;
    this.listeners = new Listeners(runtime);
    this.#sdk = createMcpHandler(this.#factory);
    this.#shared = {
      legacy: new SharedTransport({ classification: { era: 'legacy' } }),
      modern: new SharedTransport({ classification: { era: 'modern', revision: MODERN_REVISION } }),
    };
    runtime.bus.subscribe(() => this.#cache.clear());
  }

  static async open(runtime: ServerRuntime): Promise<McpEndpoint> {
    const endpoint = new McpEndpoint(runtime);
    await Promise.all([endpoint.#connect('legacy'), endpoint.#connect('modern')]);
    await introduceAnyClient(endpoint.#shared.legacy);
    return endpoint;
  }

  #connect(era: ProtocolEra): Promise<void> {
    const transport = this.#shared[era];
    return sdkServer(this.#runtime, {
      remote: true,
      modern: era === 'modern',
      subscriptions: this.#subscriptions,
      exchangeOf: (id) => transport.exchangeOf(id),
    }).connect(transport);
  }

  post(post: Post): void {
    const type = post.headers['content-type'];
    if (type !== 'application/json' && !isJsonContentType(String(type)))
      return post.respond(errorResponse(415, 'Content-Type must be application/json.'));
    const fault = shapeFault(post.body);
    if (fault) return post.respond(errorResponse(400, fault, ProtocolErrorCode.InvalidRequest));
    let body: unknown;
    try {
      body = JSON.parse(post.body);
    } catch {
      return post.respond(errorResponse(400, 'The request body is not JSON.', ProtocolErrorCode.ParseError));
    }
    const { visit } = post;
    noteMessage(visit, body);
    // Each request in a batch counts towards the rate limit. The first was counted when the HTTP request arrived.
    const overLimit = Array.isArray(body) && body.length > 1 && this.#runtime.access.charge(visit, body.length - 1);
    if (overLimit) return post.respond(overLimit);
    if (visit.operation === 'subscriptions/listen') return this.#listen(post, body);
    const isOrdinary = (request: unknown) => ordinaryRequest(request, post.headers)?.era === 'legacy';
    if (Array.isArray(body) && body.length > 0 && body.every(isOrdinary))
      return serveBatch(post, body, (part, request) => this.#serve(part, request));
    this.#serve(post, body);
  }

  #serve(post: Post, body: unknown): void {
    const { visit } = post;
    const { access, featuresFor } = this.#runtime;
    const caller = { authInfo: visit.authInfo, remote: true };
    const ordinary = ordinaryRequest(body, post.headers);
    const hasParamHeaders = featuresFor(caller).headerTools.has(String(post.headers['mcp-name']));
    if (!ordinary || hasParamHeaders) return this.#handOver(post, body);

    const { request, era } = ordinary;
    const site = siteAddress(post.headers, access.publicEndpoint);
    const tail = closingOf(request.id);
    const key = cacheKey(request, post.body.length, era, site);
    const cached = key && this.#cache.get(key, access.policy?.grantOf(caller));
    if (cached) return post.json(200, cached, tail);

    const exchange: Exchange = {
      authInfo: visit.authInfo,
      session: post.headers[SESSION_HEADER],
      site,
      isAccepted: false,
      reply: (answer) => {
        if (!('head' in answer)) return post.respond(answer);
        const { head, errorCode, isFailure } = answer;
        // The 2026 revision gives each refusal its own HTTP status, which the SDK's handler knows. None of our code
        // has run for the request, so it is safe to ask again.
        if (era === 'modern' && isFailure && !exchange.isAccepted) return this.#handOver(post, body);
        visit.errorCode = errorCode;
        const lacking = era === 'modern' && errorCode === ProtocolErrorCode.MissingRequiredClientCapability;
        post.json(lacking ? 400 : 200, key && !isFailure ? this.#cache.store(key, exchange, head) : head, tail);
      },
    };
    post.onGone(this.#shared[era].dispatch(request, exchange));
  }

  async fetch(request: Request, visit: Visit): Promise<Response> {
    if (request.method === 'GET' && request.headers.get('accept')?.includes('text/event-stream')) {
      if (request.headers.get('mcp-protocol-version') !== MODERN_REVISION)
        return this.listeners.refusal() ?? this.#changeStream(request.signal, visit);
    }
    if (request.method !== 'POST') return this.#sdk.fetch(request);
    return serveWebPost(request, visit, (post) => this.post(post));
  }

  /** Gives requests in flight `graceMs` to finish, and cancels the rest. */
  async close(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    while ((this.#shared.legacy.busy || this.#shared.modern.busy) && performance.now() < deadline) await setTimeout(10);
    this.listeners.close();
    await Promise.all([this.#sdk.close(), this.#shared.legacy.close(), this.#shared.modern.close()]);
  }

  #handOver(post: Post, body: unknown, handler = this.#sdk): void {
    const { authInfo, operation } = post.visit;
    if (isJSONRPCResponse(body)) this.#shared.legacy.answer(body);
    else if (isJSONRPCNotification(body) && body.method === 'notifications/cancelled')
      this.#shared.legacy.withdraw({ authInfo, session: post.headers[SESSION_HEADER] }, body.params?.requestId);
    void handler
      .fetch(post.toRequest(), { parsedBody: body, authInfo })
      .catch(() => errorResponse(503, 'The server is stopping.'))
      .then((response) => post.respond(operation === 'initialize' ? withSession(response) : response));
  }

  /** The SDK sends each listener every event on its bus, so each 2026 client gets a handler with its own bus. */
  #listen(post: Post, body: unknown): void {
    const refusal = this.listeners.refusal();
    if (refusal) return post.respond(refusal);
    const { authInfo } = post.visit;
    const handler: McpHttpHandler = createMcpHandler(this.#factory, {
      bus: {
        publish() {},
        subscribe: (hear) => this.listeners.add({ authInfo, hear, end: () => void handler.close() }),
      },
    });
    this.#handOver(post, body, handler);
  }

  /** The GET stream on which a 2025 client hears of changes. */
  #changeStream(signal: AbortSignal, { authInfo }: Visit): Response {
    // The body of a response that was never sent is never cancelled.
    if (signal.aborted) return new Response(null, { status: 499 });
    const stream = new EventStream(() => remove());
    const remove = this.listeners.add({
      authInfo,
      hear: (change) => {
        if (this.#subscriptions.wants(change, subjectOf(authInfo)))
          stream.send(JSON.stringify({ jsonrpc: '2.0', ...notificationOf(change) }));
      },
      end: () => stream.end(),
    });
    return stream.response;
  }
}

/**
 * A 2025 client's capabilities are not stored. So the shared server is told that the client supports everything, and a
 * client that does not will answer with an error.
 */
function introduceAnyClient(transport: SharedTransport): Promise<unknown> {
  const params = {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    clientInfo: { name: 'any', version: '0' },
    capabilities: { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} },
  };
  return new Promise((reply) => {
    transport.dispatch(
      { jsonrpc: '2.0', id: 0, method: 'initialize', params },
      { authInfo: undefined, site: undefined, reply },
    );
  });
}
