import { SkillwayError } from '../../errors.ts';
import { isLoopback } from '../http/guard.ts';
import { type AccessOptions, setting } from './options.ts';

export interface OAuthSettings {
  issuer: string;
  audience: string;
  groupsClaim: string;
  scopes: string[];
}

/** Requires a secure URL, because keys that are fetched over plain HTTP could be forged. */
export function secureUrl(text: string, what: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname))) return url;
  throw new SkillwayError('bad-setting', `${what} must be an https:// URL, or an http:// one on loopback.`);
}

/** The MCP endpoint as clients name it, if that is known. */
export function publicEndpoint(options: AccessOptions): URL | undefined {
  const audience = setting(options, 'audience');
  const given = setting(options, 'publicUrl') ?? (/^https?:.*\/mcp\/?$/.test(audience ?? '') ? audience : undefined);
  if (given === undefined) return undefined;
  const url = URL.parse(given);
  if (url && /^https?:$/.test(url.protocol)) return new URL(url.origin + url.pathname.replace(/(\/mcp)?\/?$/, '/mcp'));
  throw new SkillwayError('bad-setting', 'The public URL must start with https:// or http://.');
}

export function oauthSettings(options: AccessOptions): OAuthSettings | undefined {
  const issuer = setting(options, 'issuer')?.replace(/\/\.well-known\/openid-configuration$/, '');
  if (issuer === undefined) {
    const stray = (['audience', 'groupsClaim', 'scopes'] as const).find((option) => setting(options, option));
    if (stray)
      throw new SkillwayError('bad-setting', `The setting "${stray}" needs an issuer.`, { hint: 'Pass --issuer.' });
    return undefined;
  }
  secureUrl(issuer, 'The issuer');
  const audience = setting(options, 'audience') ?? publicEndpoint(options)?.href;
  if (audience === undefined)
    throw new SkillwayError('bad-setting', 'Without an audience, tokens meant for other services would be accepted.', {
      hint: 'Pass --public-url or --audience with --issuer.',
    });
  const scopes = setting(options, 'scopes')?.match(/[^\s,]+/g) ?? [];
  return { issuer, audience, groupsClaim: setting(options, 'groupsClaim') ?? 'groups', scopes };
}
