import { hash } from 'node:crypto';
import { SkillwayError } from '../../errors.ts';
import { type AccessOptions, readSettingsFile, setting, type StaticToken } from './options.ts';

/** A shorter one can be guessed, and is more likely a name in the wrong place. */
const SHORTEST_TOKEN = 16;
/** RFC 6750's `b64token`. */
const TOKEN = /^[\w.~+/-]+=*$/;
const DIGEST = /^sha256:([\da-f]{64})$/i;
const FIELD = /"([^"]*)"|'([^']*)'|(#.*)|[^\s,;]+/g;
const FORM = 'Write each entry as TOKEN NAME GROUP…, and make a token with "openssl rand -hex 32".';

export type TokenHolder = Required<Omit<StaticToken, 'token'>>;

/** `place` names an entry in a message, which must never quote it. */
type Entry = StaticToken & { place: string };

/** Tokens are looked up by this, so the time that takes says nothing about them. */
export const digestOfToken = (token: string): string => hash('sha256', token);

/** By `digestOfToken`. Empty when no tokens are configured. */
export function readTokens(options: AccessOptions): Map<string, TokenHolder> {
  const [given = [], file] = [setting(options, 'tokens'), setting(options, 'tokensFile')];
  const entries = [
    ...(typeof given === 'string'
      ? listEntries(given)
      : given.map((entry, at) => ({ ...entry, place: `tokens[${at}]` }))),
    ...(file ? fileEntries(file) : []),
  ];
  if (entries.length === 0 && (options.tokens ?? file ?? process.env.SKILLWAY_TOKENS) !== undefined)
    throw refusal(file ?? 'The list of tokens', 'it holds no token.');

  const holders = new Map<string, TokenHolder>();
  for (const { token, name, groups = [], place } of entries) {
    const digest = DIGEST.exec(token)?.[1].toLowerCase() ?? digestOfToken(checked(token, place));
    if (holders.has(digest)) throw refusal(place, 'an earlier entry has the same token.');
    holders.set(digest, { name: name ?? `token-${digest.slice(0, 8)}`, groups });
  }
  return holders;
}

function fileEntries(path: string): Entry[] {
  const lines = readSettingsFile(path, 'token file').split(/\r\n?|\n/);
  return lines.flatMap((line, at) => entryOf(line, `${path}:${at + 1}`));
}

function listEntries(text: string): Entry[] {
  let count = 0;
  return text.split(/[\r\n]+/).flatMap((line) => {
    const parts = line.replace(/(^|\s)#.*/, '').split(/[,;]/);
    const entries = parts.flatMap((part) => entryOf(part, `Token ${++count} of the list`));
    // In "TOKEN ada finance,legal", the last word must not become a token.
    const unclear = entries.find((entry, at) => !entry.name && entries[at - 1]?.name);
    if (unclear) throw refusal(unclear.place, 'it could be a token or a group. Name it, or put spaces between groups.');
    return entries;
  });
}

function entryOf(line: string, place: string): Entry[] {
  const fields = [...line.replace(/^\s*Bearer\s/i, '').matchAll(FIELD)].filter(([, , , comment]) => !comment);
  const [token, name, ...groups] = fields.map(([whole, double, single]) => double ?? single ?? whole);
  if (!token && !name) return [];
  // An empty first column must not make a token of the name after it.
  return [
    { token: /^\s*[,;]/.test(line) ? '' : token, name: name || undefined, groups: groups.filter(Boolean), place },
  ];
}

function checked(token: string | undefined, place: string): string {
  if (!token || token.length < SHORTEST_TOKEN)
    throw refusal(place, `a token must have ${SHORTEST_TOKEN} characters or more.`);
  if (!TOKEN.test(token)) throw refusal(place, 'a token may hold only letters, digits and - . _ ~ + /, then any =.');
  return token;
}

function refusal(place: string, reason: string): SkillwayError {
  return new SkillwayError('bad-tokens', `${place}: ${reason}`, { hint: FORM });
}
