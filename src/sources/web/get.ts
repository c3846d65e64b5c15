import {
  authorization,
  labelOf,
  refusal,
  type RemoteOptions,
  stalled,
  TIMEOUT_MS,
  tooLarge,
  unreachable,
} from '../../client/http.ts';
import { patiently, rateLimited } from '../../client/rate-limit.ts';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { proxiedFetch } from '../../proxy.ts';
import { concat } from './long-bytes.ts';

/** A server may have to pack each skill to learn its digest before it can answer. */
const INDEX_TIMEOUT_MS = 120_000;

export interface GetOptions extends RemoteOptions {
  maxBytes: number;
  /** An earlier reply, which is given back if the server says that it still holds. */
  known?: HttpReply;
}

export interface HttpReply {
  /** After redirects. */
  url: string;
  bytes: Buffer;
  etag: string | null;
  headers?: Headers;
}

/** Downloads a file. `timeout` bounds each silence. `fetch` itself drops the token at a redirect to another origin. */
export function get(url: URL, options: GetOptions): Promise<HttpReply> {
  return patiently(() => getOnce(url, options), options.signal);
}

async function getOnce(
  url: URL,
  { token, timeout = TIMEOUT_MS, signal, maxBytes, known }: GetOptions,
): Promise<HttpReply> {
  const headers = { ...authorization(token), ...(known?.etag && { 'if-none-match': known.etag }) };
  const stop = new AbortController();
  const silence = setTimeout(() => stop.abort(stalled(labelOf(url))), timeout);
  try {
    const response = await proxiedFetch(url, {
      headers,
      signal: AbortSignal.any([stop.signal, ...(signal ? [signal] : [])]),
    });
    if (response.status === 304 && known) return known;
    if ([404, 410].includes(response.status)) throw new SkillwayError('gone', `There is nothing at ${labelOf(url)}.`);
    if (!response.ok) throw rateLimited(url, response) ?? refusal(url, response.status);
    if (Number(response.headers.get('content-length')) > maxBytes) throw tooLarge(url, maxBytes);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      if ((size += chunk.length) > maxBytes) throw tooLarge(url, maxBytes);
      chunks.push(chunk);
      silence.refresh();
    }
    return {
      url: response.url,
      bytes: await concat(chunks),
      etag: response.headers.get('etag'),
      headers: response.headers,
    };
  } catch (error) {
    signal?.throwIfAborted();
    throw SkillwayError.is(error) ? error : unreachable(url, error as Error);
  } finally {
    clearTimeout(silence);
    stop.abort();
  }
}

export function getIndex(
  url: URL,
  { timeout = INDEX_TIMEOUT_MS, ...options }: Omit<GetOptions, 'maxBytes'>,
): Promise<HttpReply> {
  return get(url, { ...options, timeout, maxBytes: limits.webIndexBytes });
}
