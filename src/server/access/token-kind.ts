// An issuer signs its ID tokens with the same keys as its access tokens, and most issuers label neither.
import type { JWTVerifyResult } from 'jose';

/** Claims that name the client in an access token, and that no ID token has: RFC 9068's, Okta's and Entra ID's. */
const CLIENT_CLAIMS = ['client_id', 'cid', 'appid', 'azpacr'];

/** An ID token is addressed to a client, so where the audience is no URL, a token must show that it is for access. */
export function isAccessToken({ protectedHeader, payload: claims }: JWTVerifyResult, audience: string): boolean {
  const has = (...names: string[]): boolean => names.some((name) => claims[name] !== undefined);
  // RFC 9068's header, Keycloak's claim and Cognito's.
  const labels = [protectedHeader.typ, claims.typ, claims.token_use].filter((label) => typeof label === 'string');
  if (labels.some((label) => /^(application\/)?(id|logout|refresh|offline)(_?token)?(\+jwt)?$/i.test(label)))
    return false;
  if (labels.some((label) => /^((application\/)?at\+jwt|bearer|access)$/i.test(label))) return true;
  if (has('at_hash', 'c_hash')) return false;
  if (has('scope', 'scp')) return true;
  if (has('nonce')) return false;
  if (has(...CLIENT_CLAIMS)) return true;
  return has('azp') ? ![claims.aud].flat().includes(claims.azp as string) : URL.canParse(audience);
}
