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

type TokenHolder = Required<Omit<StaticToken, 'token'>>;

/** `place` identifies an entry in a message, which must never quote the token. */
type Entry = StaticToken & { place: string };

/** Tokens are looked up by their digest, so that the time a lookup takes reveals nothing about them. */
export const digestOfToken = (token: string): string => hash('sha256', token);

/** The tokens that one server accepts: those that it was given, and those that its file holds now. */
export class StaticTokens {
  readonly file: string | undefined;
  /** Whether callers must sign in. It stays true when the file is emptied. */
  readonly isOn: boolean;
  /** What is wrong with the file. At the start, the first fault is thrown. */
  faults: SkillwayError[] = [];
  readonly #given: Entry[];
  /** By `digestOfToken`. */
  #holders = new Map<string, TokenHolder>();

  constructor(options: AccessOptions) {
    const given = setting(options, 'tokens') ?? [];
    this.file = setting(options, 'tokensFile');
    this.isOn = (options.tokens ?? this.file ?? process.env.SKILLWAY_TOKENS) !== undefined;
    this.#given =
      typeof given === 'string' ? listEntries(given) : given.map((entry, at) => ({ ...entry, place: `tokens[${at}]` }));
    this.read();
    if (this.faults.length > 0) throw this.faults[0];
  }

  /** Every group that a token has. */
  get groups(): Set<string> {
    return new Set([...this.#holders.values()].flatMap(({ groups }) => groups.map((group) => group.normalize())));
  }

  holderOf(token: string): TokenHolder | undefined {
    return this.#holders.get(digestOfToken(token));
  }

  /**
   * Keeps only the valid entries of the file as it is now, so that a fault in the file cannot keep a removed token
   * valid.
   */
  read(): void {
    const entries = [...this.#given];
    const holders = new Map<string, TokenHolder>();
    const faults: SkillwayError[] = [];
    const attempt = (work: () => unknown): void => {
      try {
        work();
      } catch (error) {
        faults.push(error as SkillwayError);
      }
    };
    attempt(() => this.file && fileEntries(this.file).forEach((entry) => entries.push(entry)));
    for (const { token, name, groups = [], place } of entries)
      attempt(() => {
        const digest = DIGEST.exec(token)?.[1].toLowerCase() ?? digestOfToken(checked(token, place));
        if (holders.has(digest)) throw refusal(place, 'an earlier entry has the same token.');
        holders.set(digest, { name: name ?? `token-${digest.slice(0, 8)}`, groups });
      });
    if (this.isOn && entries.length + faults.length === 0)
      faults.push(refusal(this.file ?? 'The list of tokens', 'it holds no token.'));
    [this.#holders, this.faults] = [holders, faults];
  }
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
