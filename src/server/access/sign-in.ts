import { isDeepStrictEqual } from 'node:util';
import {
  type AuthInfo,
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { SkillwayError } from '../../errors.ts';
import type { Awaitable } from '../definitions.ts';
import { millisecondsLeft } from './identity.ts';
import type { Issuer } from './issuer.ts';
import { oauthSettings, type OAuthSettings, publicEndpoint } from './oauth-settings.ts';
import type { AccessOptions } from './options.ts';
import { digestOfToken, StaticTokens } from './tokens.ts';

/** Accepted tokens are cached, up to this many characters in all, since checking a signature costs more than a read. */
const REMEMBERED_CHARACTERS = 16 * 1024 * 1024;
/** After this a token is checked again, so that a key which the issuer has withdrawn stops counting. */
const REMEMBERED_MS = 5 * 60_000;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

/** Turns an `Authorization` header into a caller, or into the challenge that the MCP specification asks for. */
export class SignIn {
  /** The MCP endpoint as clients name it, if that is known. */
  readonly publicEndpoint: URL | undefined;
  readonly tokens: StaticTokens;
  readonly #staticCallers = new WeakSet<AuthInfo>();
  readonly #oauth: OAuthSettings | undefined;
  readonly #accepted = new LRUCache<string, { authInfo: AuthInfo; until: number }>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: ({ authInfo }) => authInfo.token.length,
  });
  #issuer: Issuer | undefined;

  constructor(options: AccessOptions) {
    this.tokens = new StaticTokens(options);
    this.#oauth = oauthSettings(options);
    this.publicEndpoint = publicEndpoint(options);
  }

  get isOn(): boolean {
    return this.tokens.isOn || this.#oauth !== undefined;
  }

  readTokensAgain(): void {
    this.tokens.read();
    this.#accepted.clear();
  }

  /** Whether the caller's static token has since been removed, or given another name or other groups. */
  isWithdrawn(authInfo: AuthInfo | undefined): boolean {
    if (!authInfo || !this.#staticCallers.has(authInfo)) return false;
    const holder = { name: authInfo.clientId, groups: authInfo.extra?.groups };
    return !isDeepStrictEqual(this.tokens.holderOf(authInfo.token), holder);
  }

  /** Asks for the issuer's metadata without waiting for it: an issuer that is down must not keep a replica down. */
  async open(onError: (error: unknown) => void, closing: AbortSignal): Promise<void> {
    if (!this.#oauth) return;
    this.#issuer = new (await import('./issuer.ts')).Issuer(this.#oauth, onError, closing);
    this.#issuer.discover().catch(() => {});
  }

  /** Answers at once for a header that it has accepted before. */
  check(authorization: string | undefined, host: string): Awaitable<AuthInfo | Response> {
    if (!authorization) return this.#challenge(host);
    const key = digestOfToken(authorization);
    const known = this.#accepted.get(key);
    if (known && Date.now() < known.until) return known.authInfo;
    const token = /^bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) return this.#challenge(host);
    return this.#verify(token).then(
      (authInfo) => {
        this.#accepted.set(key, { authInfo, until: Date.now() + Math.min(REMEMBERED_MS, millisecondsLeft(authInfo)) });
        return authInfo;
      },
      (error: unknown) => (SkillwayError.is(error, 'issuer-down') ? issuerDown() : this.#challenge(host, error)),
    );
  }

  /** RFC 9728's document. There is none without an issuer. */
  async metadata(host: string): Promise<object | undefined> {
    if (!this.#oauth) return undefined;
    const { issuer } = (await this.#issuer?.discover().catch(() => undefined)) ?? this.#oauth;
    return {
      resource: this.#resource(host).href,
      authorization_servers: [issuer],
      bearer_methods_supported: ['header'],
      ...(this.#oauth.scopes.length > 0 && { scopes_supported: this.#oauth.scopes }),
    };
  }

  async #verify(token: string): Promise<AuthInfo> {
    const holder = this.tokens.holderOf(token);
    if (holder) {
      const { name, groups } = holder;
      const authInfo = { token, clientId: name, scopes: [], extra: { subject: name, groups } };
      this.#staticCallers.add(authInfo);
      return authInfo;
    }
    if (this.#issuer && JWT.test(token)) return this.#issuer.verify(token);
    throw new OAuthError(OAuthErrorCode.InvalidToken, 'The token is not known.');
  }

  #resource(host: string): URL {
    return this.publicEndpoint ?? URL.parse(`http://${host}/mcp`) ?? new URL('http://localhost/mcp');
  }

  #challenge(host: string, error?: unknown): Response {
    const requiredScopes = this.#oauth?.scopes ?? [];
    const resourceMetadataUrl = this.#oauth && getOAuthProtectedResourceMetadataUrl(this.#resource(host));
    if (error) return bearerAuthChallengeResponse(error, { requiredScopes, resourceMetadataUrl });
    // RFC 6750 gives no error code to a request without a token, and the SDK's challenge always has one.
    const parts = { realm: 'skillway', scope: requiredScopes.join(' '), resource_metadata: resourceMetadataUrl };
    const challenge = Object.entries(parts).flatMap(([name, value]) =>
      value ? `${name}=${JSON.stringify(value)}` : [],
    );
    return Response.json(
      { error: 'unauthorized', error_description: 'Send a token, as "Authorization: Bearer TOKEN".' },
      { status: 401, headers: { 'www-authenticate': `Bearer ${challenge.join(', ')}` } },
    );
  }
}

function issuerDown(): Response {
  const error = new OAuthError(OAuthErrorCode.TemporarilyUnavailable, 'The issuer of tokens cannot be reached.');
  return Response.json(error.toResponseObject(), { status: 503, headers: { 'retry-after': '5' } });
}
