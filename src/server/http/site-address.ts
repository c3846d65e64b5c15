import type { HeaderValues } from './ordinary-request.ts';

/** The server's address as a caller reaches it, without `/mcp`. It is safe to quote in a shell command. */
export function siteAddress(headers: HeaderValues, publicEndpoint: URL | undefined): string | undefined {
  const scheme = headers['x-forwarded-proto'] === 'https' ? 'https' : 'http';
  const site = publicEndpoint?.href.slice(0, -'/mcp'.length) ?? `${scheme}://${String(headers.host ?? '')}`;
  return /^https?:\/\/[\w.:%~/[\]-]+$/.test(site) ? site : undefined;
}
