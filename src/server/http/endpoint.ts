import { setTimeout } from 'node:timers/promises';
import {
  createMcpHandler,
  isJsonContentType,
  isJSONRPCNotification,
  isJSONRPCResponse,
  LATEST_PROTOCOL_VERSION,
  ProtocolErrorCode,
  readRequestBody,
  type McpHttpHandler,
  type McpServerFactory,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { limits } from '../../limits.ts';
import { Turns } from '../../pace.ts';
import { subjectOf } from '../access/identity.ts';
import { notificationOf, Subscriptions } from '../mcp/changes.ts';
import { MODERN_REVISION, sdkServer, type Core } from '../mcp/sdk-server.ts';
import type { Visit } from '../observe/monitor.ts';
import { noteMessage } from '../observe/operations.ts';
import { serveBatch } from './batch.ts';
import { bodyTooLarge, errorResponse } from './error-response.ts';
import { EventStream } from './event-stream.ts';
import { shapeFault } from './json-shape.ts';
import { Listeners } from './listeners.ts';
import { ordinaryRequest, type HeaderValues } from './ordinary-request.ts';
import { Replays, replayKey } from './replay.ts';
import { SESSION_HEADER, withSession } from './session.ts';
import { closingOf, SharedTransport } from './shared-transport.ts';
import { siteAddress } from './site-address.ts';

/** The methods whose handlers may allow a replay. */
const REPLAYABLE = new Set(['resources/read', 'tools/call']);
/** A request that names one skill or file is short, and a key costs as much as the request is long. */
const LONGEST_REPLAYED = 16 * 1024;

/** One POST to the endpoint, from `node:http` or from a web `Request`. */
export interface Post {
  headers: HeaderValues;
  body: string;
  /** It has been admitted. */
  visit: Visit;
  /** The body is `head`, then `tail`: kept bytes go out without being copied. */
  json(status: number, head: string | Buffer, tail: string): void;
  respond(response: Response): void;
  onGone(cancel: () => void): void;
  /** The same POST as a web request. Its body is not read. */
  toRequest(): Request;
}

/**
 * Streamable HTTP without stored sessions. Ordinary requests go to one long-lived SDK server for each protocol generation;
 * handshakes, listening and every refusal go to the SDK's own handler.
 */
export class Endpoint {
  readonly listeners: Listeners;
  readonly #core: Core;
  readonly #sdk: McpHttpHandler;
  readonly #shared: Record<ProtocolEra, SharedTransport>;
  readonly #subscriptions = new Subscriptions();
  readonly #replays = new Replays();
  readonly #factory: McpServerFactory = ({ authInfo, requestInfo }) => {
    const { headerTools } = this.#core.offerTo({ authInfo, remote: true });
    const checkedTool = headerTools.get(requestInfo?.headers.get('mcp-name') ?? '');
    const siteOf = () => requestInfo && siteAddress(headersOf(requestInfo), this.#core.access.publicEndpoint);
    return sdkServer(this.#core, {
      remote: true,
      subscriptions: this.#subscriptions,
      checkedTool,
      siteOf,
      turns: new Turns(),
    });
  };

  private constructor(core: Core) {
    this.#core = core;
    this.listeners = new Listeners(core);
    this.#sdk = createMcpHandler(this.#factory);
    this.#shared = {
      legacy: new SharedTransport({ classification: { era: 'legacy' } }),
      modern: new SharedTransport({ classification: { era: 'modern', revision: MODERN_REVISION } }),
    };
    core.bus.subscribe(() => this.#replays.clear());
  }

  static async open(core: Core): Promise<Endpoint> {
    const endpoint = new Endpoint(core);
    await Promise.all([endpoint.#connect('legacy'), endpoint.#connect('modern')]);
    await introduceAnyClient(endpoint.#shared.legacy);
    return endpoint;
  }

  #connect(era: ProtocolEra): Promise<void> {
    const transport = this.#shared[era];
    return sdkServer(this.#core, {
      remote: true,
      modern: era === 'modern',
      subscriptions: this.#subscriptions,
      siteOf: (id) => transport.siteOf(id),
      allowReplay: (id, replay) => transport.allowReplay(id, replay),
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
    // A batch counts as its requests, the first of which was counted at the door.
    const overLimit = Array.isArray(body) && body.length > 1 && this.#core.access.charge(visit, body.length - 1);
    if (overLimit) return post.respond(overLimit);
    if (visit.operation === 'subscriptions/listen') return this.#listen(post, body);
    const isOrdinary = (request: unknown) => ordinaryRequest(request, post.headers)?.era === 'legacy';
    if (Array.isArray(body) && body.length > 0 && body.every(isOrdinary))
      return serveBatch(post, body, (part, request) => this.#serve(part, request));
    this.#serve(post, body);
  }

  #serve(post: Post, body: unknown): void {
    const { visit } = post;
    const { access, offerTo } = this.#core;
    const caller = { authInfo: visit.authInfo, remote: true };
    const ordinary = ordinaryRequest(body, post.headers);
    const hasParamHeaders = offerTo(caller).headerTools.has(String(post.headers['mcp-name']));
    if (!ordinary || hasParamHeaders) return this.#handOver(post, body);

    const { request, era } = ordinary;
    const mayReplay = REPLAYABLE.has(request.method) && post.body.length <= LONGEST_REPLAYED;
    const site = siteAddress(post.headers, access.publicEndpoint);
    const key = mayReplay ? replayKey(request, era, site) : undefined;
    const tail = closingOf(request.id);
    const kept = key && this.#replays.take(key, access.policy?.grantOf(caller));
    if (kept) return post.json(200, kept, tail);
    const cancel = this.#shared[era].dispatch(request, {
      authInfo: visit.authInfo,
      session: post.headers[SESSION_HEADER],
      site,
      refused: () => this.#handOver(post, body),
      reply: (answer) => {
        if (!('head' in answer)) return post.respond(answer);
        const { head, errorCode, replay } = answer;
        visit.errorCode = errorCode;
        const lacking = era === 'modern' && errorCode === ProtocolErrorCode.MissingRequiredClientCapability;
        post.json(lacking ? 400 : 200, key && replay ? this.#replays.offer(key, head, replay) : head, tail);
      },
    });
    post.onGone(cancel);
  }

  async fetch(request: Request, visit: Visit): Promise<Response> {
    if (request.method === 'GET' && request.headers.get('accept')?.includes('text/event-stream')) {
      if (request.headers.get('mcp-protocol-version') !== MODERN_REVISION)
        return this.listeners.refusal() ?? this.#changeStream(request.signal, visit);
    }
    if (request.method !== 'POST') return this.#sdk.fetch(request);
    const read = await readRequestBody(request, limits.httpBodyBytes);
    if (read.tooLarge) return bodyTooLarge();
    return new Promise((respond) => {
      this.post({
        headers: headersOf(request),
        body: read.text,
        visit,
        json: (status, head, tail) =>
          respond(new Response(head.toString() + tail, { status, headers: { 'content-type': 'application/json' } })),
        respond,
        onGone(cancel) {
          const abort = () => {
            cancel();
            respond(new Response(null, { status: 499 }));
          };
          if (request.signal.aborted) abort();
          else request.signal.addEventListener('abort', abort, { once: true });
        },
        toRequest: () => request,
      });
    });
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

  /** The SDK tells each listener of all on its bus, so a 2026 client gets a handler with a bus of its own. */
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

function headersOf({ url, headers }: Request): Record<string, string> {
  const { host, protocol } = new URL(url);
  return { host, 'x-forwarded-proto': protocol.slice(0, -1), ...Object.fromEntries(headers) };
}

/**
 * What a 2025 client declared is not remembered. So the shared server is told that it may ask for
 * anything, and a client that cannot answer says so itself.
 */
function introduceAnyClient(transport: SharedTransport): Promise<unknown> {
  const params = {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    clientInfo: { name: 'any', version: '0' },
    capabilities: { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} },
  };
  return new Promise((reply, refused) => {
    transport.dispatch(
      { jsonrpc: '2.0', id: 0, method: 'initialize', params },
      { authInfo: undefined, reply, refused },
    );
  });
}
