import type { Dispatcher } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const agents = new Map<string, Dispatcher>();

/** As curl reads them: in either case, with or without a scheme, and with ALL_PROXY behind both. */
export function proxyOf(name: 'http_proxy' | 'https_proxy'): string {
  const { all_proxy, ALL_PROXY } = process.env;
  const forAll = [all_proxy, ALL_PROXY].find((url) => url?.startsWith('http'));
  const proxy = (process.env[name] || process.env[name.toUpperCase()] || forAll || '').trim();
  return proxy && !proxy.includes('://') ? `http://${proxy}` : proxy;
}

/** Loopback, and what NO_PROXY lists: `*`, or hosts, each with its subdomains and perhaps a port. */
function isDirect({ hostname, port, protocol }: URL): boolean {
  const names = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const listed = (process.env.no_proxy || process.env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  const covers = (entry: string) => names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  return LOOPBACK.test(hostname) || listed.some((entry) => entry === '*' || (entry !== '' && covers(entry)));
}

/** `fetch`, by way of the proxy that the environment names. Node's own ignores it, and Bun's does not. */
export async function proxiedFetch(url: URL, init: RequestInit): Promise<Response> {
  const proxy = proxyOf(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!proxy || isDirect(url) || process.versions.bun) return fetch(url, init);
  const undici = await import('undici');
  // Its EnvHttpProxyAgent would read the variables, but prints a warning.
  if (!agents.has(proxy)) agents.set(proxy, new undici.ProxyAgent(proxy));
  return undici.fetch(url, { ...init, dispatcher: agents.get(proxy) } as never) as Promise<Response>;
}
