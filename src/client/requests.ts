import {
  type Client,
  ProtocolError,
  type RequestOptions as SdkOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { COPY_MARK } from './copy-mark.ts';
import { type RemoteOptions, REPLY_TOO_LARGE, stalled, TIMEOUT_MS } from './http.ts';
import { patiently } from './rate-limit.ts';

// Only what is used. The SDK's own schema checks every field of every item, at several times the cost.
const readSchema = z.object({
  contents: z.array(z.object({ uri: z.string(), text: z.string().optional(), blob: z.string().optional() })),
});

export type RequestOptions = Omit<RemoteOptions, 'token'>;

/** Sends one request. The server's own errors pass as they are; a failure to get an answer is worded for a person. */
export async function ask<Result>(
  send: (options: SdkOptions) => Promise<Result>,
  { signal, timeout = TIMEOUT_MS }: RequestOptions,
): Promise<Result> {
  try {
    // Each request listens to a signal of its own, since Node warns of many listeners on one.
    return await patiently(() => send({ timeout, signal: signal && AbortSignal.any([signal]) }), signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ProtocolError && error.code === REPLY_TOO_LARGE)
      throw new SkillwayError('reply-too-large', error.message.slice(0, 300));
    if (SkillwayError.is(error) || error instanceof ProtocolError) throw error;
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) throw stalled('The server');
    // The SDK's message quotes the reply, which can be a whole page, or echo the token.
    if (error instanceof SdkHttpError) {
      throw new SkillwayError(
        [401, 403].includes(error.status) ? 'unauthorized' : 'http-error',
        `The server answered with HTTP ${error.status}.`,
      );
    }
    if (error instanceof SyntaxError || (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)) {
      throw new SkillwayError('bad-reply', "The server's answer is not valid MCP.");
    }
    throw new SkillwayError('unreachable', `The connection to the server failed: ${(error as Error).message}`);
  }
}

/** Whether one skill is at fault, so that the next is worth trying. */
export function isSkillFault(error: unknown): error is Error {
  if (error instanceof ProtocolError) return true;
  return (
    SkillwayError.is(error) &&
    !['timeout', 'unreachable', 'unauthorized', 'http-error', 'endless-list', 'folder-busy'].includes(error.code)
  );
}

/**
 * Recognizes the protocol's "not found" code, the one in the 2025 specification, and a server that lacks the method.
 */
export function isNotFound(error: unknown): boolean {
  return error instanceof ProtocolError && [-32602, -32002, -32601].includes(error.code);
}

/** Every item of a paged list, each URI once. The SDK's own paging stops at 64 pages. */
export async function allPages<Item extends { uri: string }>(
  page: (
    params: { cursor?: string },
    options: SdkOptions,
  ) => Promise<[items: Item[], nextCursor: string | null | undefined]>,
  options: RequestOptions,
  onItem?: (item: Item) => void,
): Promise<Map<string, Item>> {
  const all = new Map<string, Item>();
  let cursor: string | undefined;
  for (
    let pages = 0, idle = 0;
    pages < limits.listPages && idle < limits.idleListPages && all.size <= limits.listItems;
    pages++
  ) {
    const [items, next] = await ask((sdk) => page(cursor ? { cursor } : {}, sdk), options);
    const before = all.size;
    for (const item of items) {
      if (all.has(item.uri)) continue;
      all.set(item.uri, item);
      onItem?.(item);
    }
    if (!next) return all;
    idle = all.size > before ? 0 : idle + 1;
    cursor = next;
  }
  const limit = `${limits.listPages} pages, ${limits.listItems} items, or ${limits.idleListPages} pages in a row with nothing new`;
  throw new SkillwayError('endless-list', `The server's list does not end within the limit of ${limit}.`);
}

/** Bypasses the client's cache, which could hold an older file and would keep a copy of every file. */
export async function readResource(
  client: Client,
  uri: string,
  options: RequestOptions,
): Promise<string | Buffer | undefined> {
  const { contents } = await ask(
    (sdk) =>
      client.request({ method: 'resources/read', params: { uri, _meta: { [COPY_MARK]: true } } }, readSchema, sdk),
    options,
  );
  const content = contents.find((each) => each.uri === uri) ?? contents.at(0);
  return content?.blob === undefined ? content?.text : Buffer.from(content.blob, 'base64');
}
