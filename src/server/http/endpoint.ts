import { setTimeout } from 'node:timers/promises';
import {
  createMcpHandler,
  isJsonContentType,
  isJSONRPCResponse,
  LATEST_PROTOCOL_VERSION,
  ProtocolErrorCode,
  readRequestBody,
  type AuthInfo,
  type McpHttpHandler,
  type McpServerFactory,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { formatBytes, limits } from '../../limits.ts';
import { notificationOf, Subscriptions } from '../mcp/changes.ts';
import { MODERN_REVISION, sdkServer, type Core } from '../mcp/sdk-server.ts';
import { EventStream } from './event-stream.ts';
import { ordinaryRequest, type HeaderValues } from './ordinary-request.ts';
import { Replays, replayKey } from './replay.ts';
import { closingOf, SharedTransport } from './shared-transport.ts';

const MOST_CHANGE_STREAMS = 1024;
/** The methods whose handlers may allow a replay. */
const REPLAYABLE = new Set(['resources/read', 'tools/call']);

/** One POST to the endpoint, from `node:http` or from a web `Request`. */
export interface Post {
  headers: HeaderValues;
  body: string;
  authInfo?: AuthInfo;
  /** The body is `head`, then `tail`: kept bytes go out without being copied. */
  json(status: number, head: string | Buffer, tail: string): void;
  respond(response: Response): void;
  onGone(cancel: () => void): void;
  /** The same POST as a web request. Its body is not read. */
  toRequest(): Request;
}

export function errorResponse(status: number, message: string, code: number = -32_000): Response {
  return Response.json({ jsonrpc: '2.0', error: { code, message }, id: null }, { status });
}

export const bodyTooLarge = (): Response =>
  errorResponse(413, `A request body may hold at most ${formatBytes(limits.httpBodyBytes)}.`);

/**
 * Streamable HTTP without sessions. Ordinary requests go to one long-lived SDK server for each protocol generation;
 * handshakes, listening, batches and every refusal go to the SDK's own handler.
 */
export class Endpoint {
  readonly #core: Core;
  readonly #sdk: McpHttpHandler;
  readonly #shared: Record<ProtocolEra, SharedTransport>;
  readonly #subscriptions = new Subscriptions();
  readonly #replays = new Replays();
  readonly #changeStreams = new Set<EventStream>();

  private constructor(core: Core) {
    this.#core = core;
    const factory: McpServerFactory = ({ requestInfo }) => {
      const checkedTool = core.offer.headerTools.get(requestInfo?.headers.get('mcp-name') ?? '');
      return sdkServer(core, { remote: true, subscriptions: this.#subscriptions, checkedTool });
    };
    this.#sdk = createMcpHandler(factory, { bus: core.bus });
    this.#shared = {
      legacy: new SharedTransport({ classification: { era: 'legacy' } }),
      modern: new SharedTransport({ classification: { era: 'modern', revision: MODERN_REVISION } }),
    };
    core.bus.subscribe((event) => {
      this.#replays.clear();
      if (!this.#subscriptions.wants(event)) return;
      const json = JSON.stringify({ jsonrpc: '2.0', ...notificationOf(event) });
      for (const stream of this.#changeStreams) stream.send(json);
    });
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
      allowReplay: (id, isCurrent) => transport.allowReplay(id, isCurrent),
    }).connect(transport);
  }

  post(post: Post): void {
    const type = post.headers['content-type'];
    if (type !== 'application/json' && !isJsonContentType(String(type)))
      return post.respond(errorResponse(415, 'Content-Type must be application/json.'));
    let body: unknown;
    try {
      body = JSON.parse(post.body);
    } catch {
      return post.respond(errorResponse(400, 'The request body is not JSON.', ProtocolErrorCode.ParseError));
    }
    const ordinary = ordinaryRequest(body, post.headers);
    const hasParamHeaders = this.#core.offer.headerTools.has(String(post.headers['mcp-name']));
    if (!ordinary || hasParamHeaders) return this.#handOver(post, body);

    const { request, era } = ordinary;
    const key = REPLAYABLE.has(request.method) ? replayKey(request, era, post.authInfo) : undefined;
    const tail = closingOf(request.id);
    const kept = key && this.#replays.get(key);
    if (kept) return post.json(200, kept, tail);
    const cancel = this.#shared[era].dispatch(request, {
      authInfo: post.authInfo,
      refused: () => this.#handOver(post, body),
      reply: (answer) => {
        if (!('head' in answer)) return post.respond(answer);
        const { head, errorCode, isCurrent } = answer;
        const lacking = era === 'modern' && errorCode === ProtocolErrorCode.MissingRequiredClientCapability;
        post.json(lacking ? 400 : 200, key && isCurrent ? this.#replays.offer(key, head, isCurrent) : head, tail);
      },
    });
    post.onGone(cancel);
  }

  async fetch(request: Request, authInfo?: AuthInfo): Promise<Response> {
    if (request.method === 'GET' && request.headers.get('accept')?.includes('text/event-stream')) {
      if (request.headers.get('mcp-protocol-version') !== MODERN_REVISION) return this.#changeStream(request.signal);
    }
    if (request.method !== 'POST') return this.#sdk.fetch(request);
    const read = await readRequestBody(request, limits.httpBodyBytes);
    if (read.tooLarge) return bodyTooLarge();
    return new Promise((respond) => {
      this.post({
        headers: Object.fromEntries(request.headers),
        body: read.text,
        authInfo,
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
    for (const stream of this.#changeStreams) stream.end();
    await Promise.all([this.#sdk.close(), this.#shared.legacy.close(), this.#shared.modern.close()]);
  }

  #handOver(post: Post, body: unknown): void {
    if (isJSONRPCResponse(body)) this.#shared.legacy.answer(body);
    void this.#sdk
      .fetch(post.toRequest(), { parsedBody: body, authInfo: post.authInfo })
      .catch(() => errorResponse(503, 'The server is stopping.'))
      .then((response) => post.respond(response));
  }

  /** The GET stream on which a 2025 client hears of changes. */
  #changeStream(signal: AbortSignal): Response {
    if (this.#changeStreams.size >= MOST_CHANGE_STREAMS)
      return errorResponse(503, `At most ${MOST_CHANGE_STREAMS} clients may listen for changes.`);
    const stream = new EventStream(() => this.#changeStreams.delete(stream));
    // The body of a response that was never sent is never cancelled.
    if (signal.aborted) stream.end();
    else this.#changeStreams.add(stream);
    return stream.response;
  }
}

/**
 * Without sessions, what a 2025 client declared is not known. So the shared server is told that it may ask for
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
