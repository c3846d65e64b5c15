import { MAX_SKILL_NAME_LENGTH } from '../../format/specification.ts';
import { session } from './session.ts';

export const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** Every request of the page. `path` is relative, so the page also works under a proxy's prefix. */
export async function get(path: string, signal?: AbortSignal): Promise<Response> {
  for (;;) {
    const { token } = session.value;
    const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch(`api/${path}`, { headers, signal }).catch(() => {
      throw new Error('The server cannot be reached.');
    });
    if (response.ok) return response;
    if (response.status !== 429) throw await failureOf(response, token);
    await pause(1000 * (Number(response.headers.get('retry-after')) || 1));
  }
}

/** A refused token also ends the session, so that the page asks for another. */
async function failureOf({ status, headers, body }: Response, token: string | undefined): Promise<Error> {
  const reply = await new Response(body).json().catch(() => undefined);
  const said: string | undefined = reply?.error?.message ?? reply?.error_description;
  const challenge = headers.get('www-authenticate');
  // The first refusal cancels the other requests, whose reasons may then be cut off.
  if ((status === 401 || challenge) && session.value.token === token && !session.value.refused) {
    const scopes = /\bscope="(.*?)"/.exec(challenge ?? '')?.[1];
    const reason =
      challenge?.includes('"insufficient_scope"') && scopes
        ? `That token is valid, but lacks a scope. Get one that has: ${scopes}.`
        : `The server refused that token. ${said ?? 'It may have expired.'}`;
    session.value = { token, refused: true, reason: token && reason };
  }
  return new Error(said ?? `The server answered with status ${status}.`);
}

/**
 * Some proxies refuse an encoded slash, so an id is sent as its web name, with a hyphen, if it is short enough to have
 * one.
 */
export function skillPath(id: string): string {
  return `skills/${encodeURIComponent(id.length <= MAX_SKILL_NAME_LENGTH ? id.replace('/', '-') : id)}`;
}

export function filePath(id: string, path: string): string {
  return `${skillPath(id)}/files/${path.split('/').map(encodeURIComponent).join('/')}`;
}
