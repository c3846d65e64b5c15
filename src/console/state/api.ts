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
    if (response.status === 401 && session.value.token === token) session.value = { token, refused: true };
    if (response.status !== 429) throw new Error(await reasonOf(response));
    await pause(1000 * (Number(response.headers.get('retry-after')) || 1));
  }
}

async function reasonOf(response: Response): Promise<string> {
  const body = await response.json().catch(() => undefined);
  return body?.error?.message ?? `The server answered with status ${response.status}.`;
}

/** Some proxies refuse an encoded slash, so an id goes by its flat name wherever that is short enough to exist. */
export function skillPath(id: string): string {
  return `skills/${encodeURIComponent(id.length <= MAX_SKILL_NAME_LENGTH ? id.replace('/', '-') : id)}`;
}

export function filePath(id: string, path: string): string {
  return `${skillPath(id)}/files/${path.split('/').map(encodeURIComponent).join('/')}`;
}
