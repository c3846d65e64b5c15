import { readFileSync } from 'node:fs';
import { explain, SkillwayError } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { expandHome } from '../../hosts/index.ts';

export interface StaticToken {
  /** The secret, or `sha256:` and its digest in hex. */
  token: string;
  /** Who it is, in logs and for the rate limit. Default: `token-` and the start of its digest. */
  name?: string;
  groups?: readonly string[];
}

/** Each list holds patterns: `*` stands for any characters, and a leading `!` takes matches out of this rule. */
export interface PolicyRule {
  /** `*` is everyone who has signed in. */
  groups: string | readonly string[];
  /** Paths in a source. A folder covers all below it, `*` stays within a name, and `**` crosses folders. */
  skills?: string | readonly string[];
  tools?: string | readonly string[];
  prompts?: string | readonly string[];
  /** URIs, or templates as they are written. */
  resources?: string | readonly string[];
  /** May read usage figures and `/metrics`. */
  usage?: boolean;
}

export interface PolicyDocument {
  version: 1;
  rules: readonly PolicyRule[];
}

/**
 * These options apply only over HTTP. Each defaults to its variable, such as `SKILLWAY_TOKENS_FILE` for `tokensFile`.
 */
export interface AccessOptions {
  /** Bearer tokens. As text: `TOKEN NAME GROUP…`, with commas or line breaks between entries. */
  tokens?: string | readonly StaticToken[];
  /** A file of `TOKEN NAME GROUP…` lines. It is read again when it changes, and so is a policy's. */
  tokensFile?: string;
  /** The URL of an OpenID Connect or OAuth issuer, whose JWT access tokens are accepted. */
  issuer?: string;
  /** What a token's `aud` must hold. Default: the MCP endpoint's public URL. */
  audience?: string;
  /** The claim that lists a caller's groups, or a path to it such as `realm_access.roles`. Default: `groups`. */
  groupsClaim?: string;
  /** Scopes that an access token must have, with spaces between them. Default: none. */
  scopes?: string;
  /** Where clients reach the server, when that is through a proxy. */
  publicUrl?: string;
  /** A policy, or the path of its file. Default: every caller sees everything. */
  policy?: string | PolicyDocument;
  /** Requests a minute for each caller. Default: no limit. */
  rateLimit?: number;
}

const variableOf = (option: string): string => `SKILLWAY_${option.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** An empty value is an error, since a secret that failed to expand must not leave a server open. */
export function setting<Option extends keyof AccessOptions>(
  options: AccessOptions,
  option: Option,
): AccessOptions[Option] | string {
  const value = options[option] ?? process.env[variableOf(option)];
  if (typeof value !== 'string') return value;
  if (value.trim() !== '') return value.trim();
  const name = options[option] === undefined ? variableOf(option) : `The setting "${option}"`;
  throw new SkillwayError('bad-setting', `${name} is empty.`, { hint: 'Give it a value, or leave it out.' });
}

export function readSettingsFile(path: string, what: string): string {
  try {
    const text = decode(readFileSync(expandHome(path)));
    if (text === undefined || text.includes('\0')) throw new Error('Save it as UTF-8.');
    return text;
  } catch (cause) {
    throw new SkillwayError('bad-setting', `The ${what} ${path} cannot be read. ${explain(cause)}`, { cause });
  }
}
