import {
  PerRequestHTTPServerTransport,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  type JSONRPCResponse,
  type RequestId,
  type TransportSendOptions,
} from '@modelcontextprotocol/server';
import type { HttpExchange } from '../mcp/call.ts';
import { NOT_JSON } from '../mcp/failures.ts';
import { isLongAnswer, jsonSlices } from '../mcp/long-answer.ts';
import { EventStream } from './event-stream.ts';
import { type Asker, isSameAsker } from './session.ts';

/** A serialized JSON-RPC response without its id and closing brace, so that it can be reused for any caller. */
interface OpenAnswer {
  head: string;
  errorCode?: number;
  /** Whether it is an error, or the result of a tool that failed. */
  isFailure: boolean;
}

export interface Exchange extends Asker, HttpExchange {
  /** Called once: with the answer, or with a stream if it is long or something is sent before it. */
  reply(answer: OpenAnswer | Response): void;
}

interface Pending {
  exchange: Exchange;
  callerId: RequestId;
  stream?: EventStream;
  /** The ids under which this caller was asked something. */
  asked?: string[];
}

/** What follows an open answer's head. */
export const closingOf = (id: RequestId): string => `${JSON.stringify(id)}}`;

/**
 * Carries the requests of all HTTP callers to one long-lived SDK server, under ids of its own so that theirs cannot
 * collide. It extends the SDK's transport because connecting to one is what binds a server to a revision.
 */
export class SharedTransport extends PerRequestHTTPServerTransport {
  readonly #pending = new Map<RequestId, Pending>();
  /** The server's own requests, under ids that no other caller can guess. */
  readonly #asked = new Map<RequestId, RequestId>();
  #lastId = 0;

  get busy(): boolean {
    return this.#pending.size > 0;
  }

  /** Returns the function that cancels the request. */
  dispatch(request: JSONRPCRequest, exchange: Exchange): () => void {
    const id = ++this.#lastId;
    this.#pending.set(id, { exchange, callerId: request.id });
    this.onmessage?.({ ...request, id }, { authInfo: exchange.authInfo });
    return () => this.#cancel(id);
  }

  exchangeOf(id: RequestId): HttpExchange | undefined {
    return this.#pending.get(id)?.exchange;
  }

  /** Cancels a request that its caller still waits for. The caller gets a stream that ends with no answer. */
  withdraw(asker: Asker, callerId: unknown): void {
    for (const [id, pending] of this.#pending) {
      if (pending.callerId !== callerId || !isSameAsker(asker, pending.exchange)) continue;
      this.#streamOf(id, pending);
      this.#cancel(id);
    }
  }

  /** Passes on a client's answer to a request of the server's. */
  answer(response: JSONRPCResponse): void {
    const id = response.id === undefined ? undefined : this.#asked.get(response.id);
    if (id !== undefined) this.onmessage?.({ ...response, id });
  }

  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const id = 'method' in message ? options?.relatedRequestId : message.id;
    const pending = id === undefined ? undefined : this.#pending.get(id);
    if (id === undefined || !pending) return;
    if ('method' in message) return this.#stream(id, pending, message);
    this.#forget(id, pending);
    const long = !pending.stream && isLongAnswer(message) && longAnswer({ ...message, id: pending.callerId });
    if (long) return pending.exchange.reply(long);
    const answer = openAnswer(message);
    if (!pending.stream) return pending.exchange.reply(answer);
    pending.stream.send(answer.head + closingOf(pending.callerId));
    pending.stream.end();
  }

  override async close(): Promise<void> {
    const error = { code: ProtocolErrorCode.InternalError, message: 'The server is stopping.' };
    for (const id of this.#pending.keys()) void this.send({ jsonrpc: '2.0', id, error });
    await super.close();
  }

  #stream(id: RequestId, pending: Pending, message: JSONRPCRequest | JSONRPCNotification): void {
    const json = JSON.stringify(this.#withSecretIds(pending, message));
    this.#streamOf(id, pending).send(json);
  }

  #streamOf(id: RequestId, pending: Pending): EventStream {
    if (!pending.stream) {
      pending.stream = new EventStream(() => this.#cancel(id));
      pending.exchange.reply(pending.stream.response);
    }
    return pending.stream;
  }

  #withSecretIds(pending: Pending, message: JSONRPCRequest | JSONRPCNotification): JSONRPCMessage {
    if ('id' in message) {
      const secret = crypto.randomUUID();
      this.#asked.set(secret, message.id);
      (pending.asked ??= []).push(secret);
      return { ...message, id: secret };
    }
    if (message.method !== 'notifications/cancelled') return message;
    const requestId = pending.asked?.find((secret) => this.#asked.get(secret) === message.params?.requestId);
    return { ...message, params: { ...message.params, requestId } };
  }

  #cancel(id: RequestId): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#forget(id, pending);
    pending.stream?.end();
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
  }

  #forget(id: RequestId, { asked }: Pending): void {
    this.#pending.delete(id);
    if (asked) for (const secret of asked) this.#asked.delete(secret);
  }
}

/** It is written as fast as the caller reads. Undefined for what is not JSON, which `openAnswer` reports. */
function longAnswer(response: JSONRPCResponse): Response | undefined {
  try {
    return new Response(jsonSlices(response), { headers: { 'content-type': 'application/json' } });
  } catch {
    return undefined;
  }
}

function openAnswer(response: JSONRPCResponse): OpenAnswer {
  const head = (field: string, value: unknown) => `{"${field}":${JSON.stringify(value)},"jsonrpc":"2.0","id":`;
  try {
    if ('error' in response)
      return { head: head('error', response.error), errorCode: response.error.code, isFailure: true };
    return { head: head('result', response.result), isFailure: Boolean(response.result.isError) };
  } catch {
    return { head: head('error', { code: ProtocolErrorCode.InternalError, message: NOT_JSON }), isFailure: true };
  }
}
