import { createRemoteJWKSet, type RemoteJWKSet } from 'jose';
import { unreachable } from '../../client/http.ts';
import { secureUrl } from './oauth-settings.ts';

const TIMEOUT_MS = 5000;
/** How soon a token with an unknown key may make us fetch the keys again. */
const KEY_REFETCH_MS = 5000;

export interface IssuerKeys {
  /** As the issuer itself spells it, which is what its tokens carry. */
  issuer: string;
  keys: RemoteJWKSet;
}

const bare = (url: string): string => url.replace(/\/$/, '');

/** Reads the issuer's OpenID Connect metadata or, if it has none, that of RFC 8414. */
export async function discover(issuer: string, closing: AbortSignal): Promise<IssuerKeys> {
  const { origin, pathname } = new URL(issuer);
  const places = [
    `${bare(issuer)}/.well-known/openid-configuration`,
    `${origin}/.well-known/oauth-authorization-server${bare(pathname)}`,
  ];
  for (const place of places) {
    const signal = AbortSignal.any([closing, AbortSignal.timeout(TIMEOUT_MS)]);
    const response = await fetch(place, { signal, redirect: 'manual' }).catch((error: Error) => {
      throw unreachable(new URL(place), error);
    });
    const metadata = Object(await response.json().catch(() => undefined));
    if (!response.ok || typeof metadata.jwks_uri !== 'string') continue;
    if (bare(String(metadata.issuer)) !== bare(issuer))
      throw new Error(`Its metadata names another issuer, ${JSON.stringify(metadata.issuer)}.`);
    const options = { timeoutDuration: TIMEOUT_MS, cooldownDuration: KEY_REFETCH_MS };
    return { issuer: metadata.issuer, keys: createRemoteJWKSet(secureUrl(metadata.jwks_uri, 'Its jwks_uri'), options) };
  }
  throw new Error(`There is no metadata with a jwks_uri at ${places.join(' or ')}.`);
}
