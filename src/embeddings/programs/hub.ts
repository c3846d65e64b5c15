// The Hugging Face hub's download addresses: ENDPOINT/REPOSITORY/resolve/REVISION/PATH.
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { proxyOf } from '../../proxy.ts';

/** What the hub says of a file before it is fetched. A mirror may leave any of the last three out. */
export interface HubFile {
  repository: string;
  revision: string;
  path: string;
  size?: number;
  /** SHA-256 for a large file; for a small one, git's SHA-1. */
  digest?: string;
}

const MOST_REDIRECTS = 5;
const stallSeconds = Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT) || 10;

export class Hub {
  readonly #endpoint: URL;
  readonly #dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyOf('http_proxy'),
    httpsProxy: proxyOf('https_proxy'),
    headersTimeout: stallSeconds * 1000,
    bodyTimeout: stallSeconds * 1000,
  });

  constructor(endpoint: string) {
    this.#endpoint = new URL(`${endpoint}/`);
  }

  /** Gives nothing for a file that the repository lacks. */
  async describe(repository: string, revision: string, path: string): Promise<HubFile | undefined> {
    // The digest is in the redirect to storage, not in the final response.
    const { status, headers } = await this.#request('HEAD', { repository, revision, path }, (reply) =>
      reply.headers.has('x-linked-etag'),
    );
    if (status === 404) return undefined;
    if (status >= 400) throw this.#refusal(status, path);
    const digest = /\b(?:[\da-f]{64}|[\da-f]{40})\b/.exec(headers.get('x-linked-etag') ?? headers.get('etag') ?? '');
    const size = headers.get('x-linked-size') ?? (status === 200 ? headers.get('content-length') : null);
    const commit = /^[\da-f]{40}$/.exec(headers.get('x-repo-commit') ?? '');
    return {
      repository,
      revision: commit?.[0] ?? revision,
      path,
      size: Number(size) || undefined,
      digest: digest?.[0],
    };
  }

  async *read(file: HubFile): AsyncGenerator<Uint8Array> {
    const response = await this.#request('GET', file);
    if (response.status !== 200) throw this.#refusal(response.status, file.path);
    try {
      yield* response.body!;
    } catch (error) {
      throw new Error(`the download of ${file.path} broke off (${innermost(error)}).`);
    }
  }

  async #request(method: string, file: HubFile, isEnough?: (reply: Response) => boolean): Promise<Response> {
    let url = new URL(`${file.repository}/resolve/${file.revision}/${file.path}`, this.#endpoint);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const headers: Record<string, string> = { 'user-agent': 'skillway', 'accept-encoding': 'identity' };
      const token = process.env.HF_TOKEN?.trim();
      if (token && url.origin === this.#endpoint.origin) headers.authorization = `Bearer ${token}`;
      const response = await fetch(url, { method, headers, redirect: 'manual', dispatcher: this.#dispatcher }).catch(
        (error: unknown) => {
          // A message about a malformed header or URL quotes it, secrets and all.
          const isSetting = error instanceof Error && !error.cause;
          const reason = isSetting ? 'HF_ENDPOINT or HF_TOKEN is malformed' : innermost(error);
          throw new Error(`${url.host} cannot be reached (${reason}).`);
        },
      );
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location || isEnough?.(response)) return response;
      await response.body?.cancel();
      url = new URL(location, url);
    }
    throw new Error(`${this.#endpoint.host} redirects without end.`);
  }

  #refusal(status: number, path: string): Error {
    const hint = status === 401 || status === 403 ? ' Check its name; a private or gated model needs HF_TOKEN.' : '';
    return new Error(`${this.#endpoint.host} answered with HTTP ${status} for ${path}.${hint}`);
  }
}

/** `fetch` says only "fetch failed" or "terminated"; the reason is the innermost cause. */
function innermost(error: unknown): string {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? innermost(cause) : message || String(code);
}
