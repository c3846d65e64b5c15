import { type AuthInfo, OAuthError, OAuthErrorCode } from '@modelcontextprotocol/server';
import { errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey, type JWTVerifyResult } from 'jose';
import { explain, SkillwayError } from '../../errors.ts';
import { millisecondsLeft } from './identity.ts';
import { discover, type IssuerKeys } from './issuer-keys.ts';
import type { OAuthSettings } from './oauth-settings.ts';
import { isAccessToken } from './token-kind.ts';

/** Allows for an issuer whose clock is ahead of ours. It does not apply to a token's expiry. */
const CLOCK_TOLERANCE_S = 60;
/** An issuer that has failed is left alone for this long. */
const RETRY_MS = 1000;
const TOKEN_FAULTS = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];

const invalid = (reason: string): OAuthError => new OAuthError(OAuthErrorCode.InvalidToken, reason);

/** Checks the JWT access tokens of one issuer. */
export class Issuer {
  readonly #settings: OAuthSettings;
  readonly #onError: (error: unknown) => void;
  readonly #closing: AbortSignal;
  #discovered: Promise<IssuerKeys> | undefined;
  #retryAt = Infinity;
  #isDown = false;

  /** `onError` is called once for each outage. */
  constructor(settings: OAuthSettings, onError: (error: unknown) => void, closing: AbortSignal) {
    this.#settings = settings;
    this.#onError = onError;
    this.#closing = closing;
  }

  /** Rejects with `issuer-down`, and then tries again when next asked. */
  discover(): Promise<IssuerKeys> {
    if (this.#discovered && performance.now() < this.#retryAt) return this.#discovered;
    this.#retryAt = Infinity;
    return (this.#discovered = discover(this.#settings.issuer, this.#closing).catch((cause: unknown) => {
      this.#retryAt = performance.now() + RETRY_MS;
      throw this.#outage(cause);
    }));
  }

  /** Throws an `OAuthError` for an invalid token, and `issuer-down` if the token cannot be checked. */
  async verify(token: string): Promise<AuthInfo> {
    const { audience, groupsClaim } = this.#settings;
    const verified = await this.#verified(token);
    if (!isAccessToken(verified, audience))
      throw invalid('The token looks like an ID token. Send an access token, with a scope of this server.');
    const claims = verified.payload;
    const groups = claimAt(claims, groupsClaim);
    const [subject, clientId] = [
      firstText(claims.sub),
      firstText(claims.client_id, claims.azp, claims.cid, claims.appid),
    ];
    if (!subject && !clientId) throw invalid('The token names no subject and no client.');
    const authInfo = {
      token,
      clientId: clientId ?? subject!,
      scopes: textsOf(claims.scope ?? claims.scp).flatMap((scopes) => scopes.split(' ')),
      expiresAt: claims.exp,
      extra: {
        subject: subject ?? clientId,
        groups: textsOf(groups),
        claims,
        ...(groups === undefined && omitsGroups(claims, groupsClaim) && { groupsOmitted: true }),
      },
    };
    if (millisecondsLeft(authInfo) <= 0) throw invalid('The token has expired.');
    // Entra ID wants a client to ask for api://skills/read, and then puts only "read" in the token.
    const isGranted = (scope: string): boolean =>
      authInfo.scopes.includes(scope) ||
      (claims.scp !== undefined && scope.includes('/') && authInfo.scopes.includes(scope.split('/').at(-1) || scope));
    if (this.#settings.scopes.every(isGranted)) return authInfo;
    throw new OAuthError(OAuthErrorCode.InsufficientScope, 'The token lacks a scope that this server asks for.');
  }

  async #verified(token: string): Promise<JWTVerifyResult> {
    const { issuer, keys } = await this.discover();
    const keyFor: JWTVerifyGetKey = (...signed) =>
      keys(...signed).catch((cause: unknown) => {
        throw TOKEN_FAULTS.some((Fault) => cause instanceof Fault) ? cause : this.#outage(cause);
      });
    const bare = this.#settings.audience.replace(/\/$/, '');
    const checks = { issuer, audience: [bare, `${bare}/`], requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_S };
    try {
      const verified = await jwtVerify(token, keyFor, checks);
      this.#isDown = false;
      return verified;
    } catch (error) {
      if (SkillwayError.is(error)) throw error;
      if (error instanceof errors.JWTExpired) throw invalid('The token has expired.');
      if (error instanceof errors.JWTClaimValidationFailed && error.claim === 'iss' && error.payload.iss)
        throw invalid(otherIssuer(String(error.payload.iss), issuer));
      if (error instanceof errors.JWTClaimValidationFailed)
        throw invalid(`The token's ${error.claim} claim is not accepted.`);
      throw invalid("The token is not signed with one of the issuer's keys.");
    }
  }

  #outage(cause: unknown): SkillwayError {
    const message = `Tokens of ${this.#settings.issuer} cannot be checked now. ${explain(cause)}`;
    const error = new SkillwayError('issuer-down', message, { cause });
    if (!this.#isDown && !this.#closing.aborted) this.#onError(error);
    this.#isDown = true;
    return error;
  }
}

const textsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');
const firstText = (...values: unknown[]): string | undefined => textsOf(values).find(Boolean);

/** Entra ID signs its version 1 and version 2 tokens with the same keys, under two issuers' names. */
function otherIssuer(found: string, wanted: string): string {
  const isVersion1 = found.startsWith('https://sts.windows.net/');
  const advice = isVersion1 ? " Set requestedAccessTokenVersion to 2 in the API's manifest." : '';
  return `The token is from ${found}, and this server accepts those of ${wanted}.${advice}`.replace(
    /[^ -~]|["\\]/g,
    '?',
  );
}

/** Past 200 groups, Entra ID says where to fetch them in place of listing any. */
const omitsGroups = (claims: JWTPayload, groupsClaim: string): boolean =>
  groupsClaim in Object(claims._claim_names) || (groupsClaim === 'groups' && Boolean(claims.hasgroups));

/** A claim's own name may hold dots, as one that is a URL does. */
function claimAt(claims: JWTPayload, path: string): unknown {
  return claims[path] ?? path.split('.').reduce<unknown>((value, name) => Object(value)[name], claims);
}
