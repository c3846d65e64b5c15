import type { Dispatcher } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const agents = new Map<string, Dispatcher>();

/**
 * Reads a proxy variable as curl does: in upper or lower case, with or without a scheme, and falling back on ALL_PROXY.
 */
export function proxyOf(name: 'http_proxy' | 'https_proxy'): string {
  const { all_proxy, ALL_PROXY } = process.env;
  const forAll = [all_proxy, ALL_PROXY].find((url) => url?.startsWith('http'));
  const proxy = (process.env[name] || process.env[name.toUpperCase()] || forAll || '').trim();
  return proxy && !proxy.includes('://') ? `http://${proxy}` : proxy;
}

/**
 * Whether a URL bypasses the proxy: loopback does, and so does a host in NO_PROXY, with its subdomains. An entry there
 * may have a port, or be `*`.
 */
function isDirect({ hostname, port, protocol }: URL): boolean {
  const names = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const listed = (process.env.no_proxy || process.env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  const covers = (entry: string) => names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  return LOOPBACK.test(hostname) || listed.some((entry) => entry === '*' || (entry !== '' && covers(entry)));
}

/** `fetch` through the proxy that the environment names. Bun's `fetch` does this itself, but Node's does not. */
export async function proxiedFetch(url: URL, init: RequestInit): Promise<Response> {
  const proxy = proxyOf(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!proxy || isDirect(url) || process.versions.bun) return fetch(url, init);
  const undici = await import('undici');
  // Its EnvHttpProxyAgent would read the variables, but prints a warning.
  if (!agents.has(proxy)) agents.set(proxy, new undici.ProxyAgent(proxy));
  return undici.fetch(url, { ...init, dispatcher: agents.get(proxy) } as never) as Promise<Response>;
}
