import {
  Client,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { SkillwayError } from '../errors.ts';
import { version } from '../version.ts';
import { cappedFetch } from './capped-fetch.ts';
import { authorization, httpUrl, labelOf, refusal, type RemoteOptions, stalled, TIMEOUT_MS } from './http.ts';
import { patiently } from './rate-limit.ts';

/**
 * Connects an official MCP client over HTTP, in the newest protocol generation that the server speaks.
 * Redirects are followed only within the origin. `timeout` and `signal` apply to the handshake; the client's own
 * requests time out after the SDK's minute, unless they say otherwise.
 *
 * @example
 * const client = await connectTo('https://skills.example.com/mcp', { token: process.env.TEAM_TOKEN });
 * await client.close();
 */
export async function connectTo(address: string | URL, options: RemoteOptions = {}): Promise<Client> {
  const url = httpUrl(address);
  return patiently(() => handshake(url, options), options.signal);
}

async function handshake(url: URL, { token, signal, timeout = TIMEOUT_MS }: RemoteOptions): Promise<Client> {
  const client = new Client({ name: 'skillway', version }, { versionNegotiation: { mode: 'auto' } });
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers: authorization(token) },
    fetch: cappedFetch,
  });
  // The SDK times its requests, but not the notification that ends a 2025 handshake.
  let isLate = false;
  const giveUp = (): void => void transport.close();
  const timer = setTimeout(() => {
    isLate = true;
    giveUp();
  }, timeout);
  signal?.addEventListener('abort', giveUp);
  try {
    signal?.throwIfAborted();
    await client.connect(transport, { signal, timeout });
    return client;
  } catch (error) {
    await transport.close();
    signal?.throwIfAborted();
    throw isLate ? stalled(labelOf(url)) : handshakeFailure(url, error);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}

/** The SDK's own messages quote the reply, which can be a whole page, or echo the token. */
function handshakeFailure(url: URL, error: unknown): SkillwayError {
  for (let cause = error; cause instanceof Error; cause = cause.cause) if (SkillwayError.is(cause)) return cause;
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return stalled(labelOf(url));
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (status && ([401, 403, 429].includes(status) || status >= 500)) return refusal(url, status);
  const isRedirect = status && status < 400;
  return new SkillwayError(
    'not-mcp',
    `${labelOf(url)} did not answer as an MCP server${status ? ` (HTTP ${status})` : ''}.`,
    {
      hint: isRedirect ? 'It redirects elsewhere: give the final address.' : 'Check the path: it often ends in /mcp.',
    },
  );
}
