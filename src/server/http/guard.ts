import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(host);

const ADVICE = 'If that name is yours, add it to allowedHosts (on the command line, --allow-host).';

/** Keeps other sites' pages out: by `Origin`, and by `Host` against DNS rebinding. */
export class Guard {
  readonly #names: string[];
  #anyHost = false;
  /** Nearly every request has the same `Host`, and checking one parses a URL. */
  #lastGoodHost: string | undefined;

  constructor(allowedHosts: readonly string[] = []) {
    this.#names = [...localhostAllowedHostnames(), ...allowedHosts];
  }

  /** Whether the server is meant for this machine alone. */
  get isLocal(): boolean {
    return !this.#anyHost && this.#names.every(isLoopback);
  }

  allow(name: string): void {
    this.#names.push(name);
  }

  /** For a server beyond loopback whose host names are not known. `Origin` must still be one of the known names. */
  allowAnyHost(): void {
    this.#anyHost = true;
  }

  /** The reason to refuse a request, or undefined if it may pass. */
  refusal(host: string | undefined, origin: string | undefined): string | undefined {
    if (!this.#anyHost && (host === undefined || host !== this.#lastGoodHost)) {
      const checked = validateHostHeader(host, this.#names);
      if (!checked.ok) return `${checked.message}. ${ADVICE}`;
      this.#lastGoodHost = host;
    }
    const checked = validateOriginHeader(origin, this.#names);
    return checked.ok ? undefined : `${checked.message}. ${ADVICE}`;
  }
}
