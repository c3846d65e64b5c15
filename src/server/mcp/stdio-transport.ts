import { finished } from 'node:stream';
import { ProtocolErrorCode, type JSONRPCMessage, type RequestId } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { formatBytes, limits } from '../../limits.ts';
import { NOT_JSON } from './failures.ts';
import { LineGate } from './line-gate.ts';

/** The client counts a message together with the rest of the pipe's chunk that ends it. */
const PIPE_CHUNK_BYTES = 64 * 1024;
/** How long after stdin has ended its last requests may take. */
const LAST_ANSWERS_MS = 5000;

/**
 * The SDK's transport, with two changes. Requests that are piped in get their answers before it closes; and a request
 * or an answer so long that its reader would drop the connection becomes an error.
 */
export class StdioTransport extends StdioServerTransport {
  readonly #input: LineGate;
  readonly #unanswered = new Set<RequestId>();
  /** Set once stdin has ended. */
  #deadline: NodeJS.Timeout | undefined;

  constructor(input = new LineGate()) {
    super(input);
    this.#input = input;
    input.onTooLong = (id) => {
      const message = `A stdio message must stay under ${formatBytes(limits.stdioMessageBytes)}.`;
      const error = { code: ProtocolErrorCode.InvalidRequest, message };
      super.send({ jsonrpc: '2.0', id, error }).catch((failure) => this.onerror?.(failure));
    };
  }

  override async start(): Promise<void> {
    const { onmessage } = this;
    this.onmessage = (message) => {
      this.#note(message);
      onmessage?.(message);
    };
    await super.start();
    // The SDK adds listeners for each write that waits, and a client may have any number of requests open.
    process.stdout.setMaxListeners(0);
    process.stdin.pipe(this.#input, { end: false });
    finished(process.stdin, { writable: false }, () => {
      this.#deadline = setTimeout(() => this.#input.end(), LAST_ANSWERS_MS);
      this.#settle(undefined);
    });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message) return super.send(message);
    const refusal = refusalOf(message);
    const error = refusal && { code: ProtocolErrorCode.InternalError, message: refusal };
    await super.send(error ? { jsonrpc: '2.0', id: message.id, error } : message);
    this.#settle(message.id);
  }

  override async close(): Promise<void> {
    clearTimeout(this.#deadline);
    process.stdin.unpipe(this.#input).pause();
    await super.close();
  }

  #note(message: JSONRPCMessage): void {
    if (!('method' in message) || message.method === 'subscriptions/listen') return;
    if ('id' in message) this.#unanswered.add(message.id);
    else if (message.method === 'notifications/cancelled') this.#settle(message.params?.requestId as RequestId);
  }

  #settle(id: RequestId | undefined): void {
    if (id !== undefined) this.#unanswered.delete(id);
    if (this.#deadline && this.#unanswered.size === 0) this.#input.end();
  }
}

function refusalOf(message: JSONRPCMessage): string | undefined {
  try {
    const bytes = Buffer.byteLength(JSON.stringify(message));
    if (bytes <= limits.stdioMessageBytes - PIPE_CHUNK_BYTES) return undefined;
    const limit = formatBytes(limits.stdioMessageBytes);
    return `The answer is ${formatBytes(bytes)}, and a stdio message must stay under ${limit}. Serve over HTTP to get it.`;
  } catch {
    return NOT_JSON;
  }
}
