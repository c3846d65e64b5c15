import { limits } from '../../limits.ts';

const KEEP_ALIVE_MS = 15_000;

export const EVENT_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  'x-accel-buffering': 'no',
};
/** Some servers hold the headers back until the first bytes. */
export const OPENING = ': open\n\n';
export const [EVENT_START, EVENT_END] = ['event: message\ndata: ', '\n\n'];

/** A response of server-sent events, each a JSON-RPC message. */
export class EventStream {
  readonly response: Response;
  readonly #onGone: () => void;
  readonly #timer: NodeJS.Timeout;
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;

  /** `onGone` runs if the client stops listening before `end`. */
  constructor(onGone: () => void, keepAliveMs = KEEP_ALIVE_MS) {
    this.#timer = setInterval(() => this.#write(': keep-alive\n\n'), keepAliveMs).unref();
    this.#onGone = onGone;
    const body = new ReadableStream<Uint8Array>(
      { start: (controller) => void (this.#controller = controller), cancel: () => this.#drop() },
      new ByteLengthQueuingStrategy({ highWaterMark: limits.unreadEventBytes }),
    );
    this.response = new Response(body, { headers: EVENT_HEADERS });
    this.#write(OPENING);
  }

  send(json: string): void {
    this.#write(EVENT_START + json + EVENT_END);
  }

  end(): void {
    this.#controller?.close();
    this.#release();
  }

  #write(frame: string): void {
    if (!this.#controller) return;
    if (this.#controller.desiredSize! > 0) return this.#controller.enqueue(Buffer.from(frame));
    this.#controller.error(new Error('The client stopped reading.'));
    this.#drop();
  }

  #drop(): void {
    this.#release();
    this.#onGone();
  }

  #release(): void {
    clearInterval(this.#timer);
    this.#controller = undefined;
  }
}
