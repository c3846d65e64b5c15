import { setImmediate } from 'node:timers/promises';
import { EVENT_END, EVENT_HEADERS, EVENT_START, OPENING } from './event-stream.ts';
import type { Post } from './post.ts';

/**
 * Serves a batch's requests one after another, each as if it had come alone, and only as fast as the answers are read.
 * The SDK would start them all at once, and hold every answer in memory.
 */
export function serveBatch(post: Post, requests: unknown[], serve: (post: Post, request: unknown) => void): void {
  let isGone = false;
  let cancelLatest: (() => void) | undefined;

  function answerTo(request: unknown): Promise<Response> {
    return new Promise((respond) => {
      const json: Post['json'] = (_, head, tail) => respond(new Response(head.toString() + tail));
      serve({ ...post, respond, json, onGone: (cancel) => (cancelLatest = cancel) }, request);
    });
  }

  async function* events(): AsyncIterable<Uint8Array> {
    yield Buffer.from(OPENING);
    for (const request of requests) {
      await setImmediate();
      if (isGone) return;
      const { headers, body } = await answerTo(request);
      const isStream = headers.get('content-type') === EVENT_HEADERS['content-type'];
      if (!isStream) yield Buffer.from(EVENT_START);
      yield* body ?? [];
      if (!isStream) yield Buffer.from(EVENT_END);
    }
  }

  post.onGone(() => {
    isGone = true;
    cancelLatest?.();
  });
  post.respond(new Response(events(), { headers: EVENT_HEADERS }));
}
