import { finished } from 'node:stream';
import {
  ProtocolErrorCode,
  serializeMessage,
  type JSONRPCMessage,
  type JSONRPCResponse,
  type RequestId,
} from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { formatBytes, limits } from '../../limits.ts';
import { NOT_JSON } from './failures.ts';
import { LineGate } from './line-gate.ts';
import { isLongAnswer, jsonSlices } from './long-answer.ts';

/** The client's limit also counts the rest of the pipe chunk in which a message ends, so leave room for one chunk. */
const LONGEST_ANSWER_BYTES = limits.stdioMessageBytes - 64 * 1024;
/** Once stdin has ended, how long the next answer may take. */
const LAST_ANSWERS_MS = 5000;

/**
 * The SDK's transport, with three changes. Requests that are piped in get their answers before it closes; a request
 * or an answer so long that its reader would drop the connection becomes an error; and a long answer is made in slices.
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
    const line = await answerLine(message);
    // The SDK notices a failed write itself, and closes.
    await new Promise((written) => process.stdout.write(line, written));
    this.#deadline?.refresh();
    this.#settle(message.id);
  }

  override async close(): Promise<void> {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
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

/** What goes out for a response: its line, or that of an error if it cannot be sent. */
async function answerLine(response: JSONRPCResponse): Promise<string | Buffer> {
  const refusal = (message: string) =>
    serializeMessage({ jsonrpc: '2.0', id: response.id, error: { code: ProtocolErrorCode.InternalError, message } });
  try {
    const line = isLongAnswer(response) ? await longLine(response) : serializeMessage(response);
    if (line && Buffer.byteLength(line) <= LONGEST_ANSWER_BYTES) return line;
    const limit = formatBytes(limits.stdioMessageBytes);
    return refusal(`The answer is too long: a stdio message must stay under ${limit}. Serve over HTTP to get it.`);
  } catch {
    return refusal(NOT_JSON);
  }
}

/** Undefined as soon as it is too long. */
async function longLine(response: JSONRPCResponse): Promise<Buffer | undefined> {
  const slices: Buffer[] = [];
  let size = 0;
  for await (const slice of jsonSlices(response)) {
    if ((size += slice.length) > LONGEST_ANSWER_BYTES) return undefined;
    slices.push(slice);
  }
  return Buffer.concat([...slices, Buffer.from('\n')]);
}
