// What every request to another party's server has in common.
import { SkillwayError } from '../errors.ts';
import { formatBytes } from '../limits.ts';

/** How long a server may keep us waiting. */
export const TIMEOUT_MS = 30_000;

/** Our own JSON-RPC code for `tooLarge`, outside the range that the protocol reserves. */
export const REPLY_TOO_LARGE = -41_300;

export interface RemoteOptions {
  /** A bearer token. It goes to the URL's own origin and nowhere else. */
  token?: string;
  /** Milliseconds to wait for a reply. Default: 30,000. */
  timeout?: number;
  signal?: AbortSignal;
}

/** `fetch` would refuse a URL with a password too, but would quote it. */
export function httpUrl(input: string | URL): URL {
  const url = URL.parse(String(input));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new SkillwayError('bad-url', "A server's address must be a URL that starts with http:// or https://.");
  }
  if (!url.username && !url.password) return url;
  throw new SkillwayError('bad-url', `The URL of ${labelOf(url)} holds a user name or password.`, {
    hint: tokenHint(url),
  });
}

/** Without the user and the query, either of which can be a secret. */
export function labelOf(url: URL): string {
  return url.origin + url.pathname;
}

/** `Headers` would refuse a malformed token too, but would quote it. */
export function authorization(token: string | undefined): Record<string, string> {
  const value = token?.trim().replace(/^Bearer +/i, '');
  if (!value) return {};
  if (/^[!-~]+$/.test(value)) return { authorization: `Bearer ${value}` };
  throw new SkillwayError('bad-token', 'The token holds a space, a line break or a character that is not ASCII.');
}

export function refusal(url: URL, status: number): SkillwayError {
  const message = `${labelOf(url)} answered with HTTP ${status}.`;
  if (status !== 401 && status !== 403) return new SkillwayError('http-error', message);
  return new SkillwayError('unauthorized', `${message} It wants a token that it accepts.`, { hint: tokenHint(url) });
}

export function stalled(what: string): SkillwayError {
  return new SkillwayError('timeout', `${what} did not answer in time.`);
}

/** `fetch` says only "fetch failed"; the reason is the innermost cause. */
export function unreachable(url: URL, error: Error): SkillwayError {
  if (error.cause instanceof Error) return unreachable(url, error.cause);
  const reason = error.message || (error as NodeJS.ErrnoException).code;
  return new SkillwayError('unreachable', `Cannot reach ${labelOf(url)}: ${reason}.`);
}

export function tooLarge(url: URL, maxBytes: number): SkillwayError {
  return new SkillwayError('reply-too-large', `${labelOf(url)} sent more than the limit of ${formatBytes(maxBytes)}.`);
}

function tokenHint(url: URL): string {
  return `Set SKILLWAY_TOKEN to a token, and SKILLWAY_TOKEN_ORIGIN to ${url.origin}.`;
}
