import { BASE_PATH_HEADER, basePathIn } from '../web/base-path.ts';
import type { HeaderValues } from './ordinary-request.ts';

/** The server's address as a caller reaches it, without `/mcp`. It is safe to quote in a shell command. */
export function siteAddress(headers: HeaderValues, publicEndpoint: URL | undefined): string | undefined {
  const scheme = headers['x-forwarded-proto'] === 'https' ? 'https' : 'http';
  const base = basePathIn(headers[BASE_PATH_HEADER]);
  if (base === undefined && !publicEndpoint) return undefined;
  const site = publicEndpoint?.href.slice(0, -'/mcp'.length) ?? `${scheme}://${String(headers.host ?? '')}${base}`;
  return /^https?:\/\/[\w.:%~/[\]-]+$/.test(site) ? site : undefined;
}
