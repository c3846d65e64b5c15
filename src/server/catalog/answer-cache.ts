// The cache of HTTP answers to `resources/read`, `load_skill` and `read_resource`. A handler opts in with
// `allowCaching`, and the endpoint asks `AnswerCache` before it calls a handler.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
  type JSONRPCRequest,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Skill } from '../../catalog/skill.ts';
import { COPY_MARK } from '../../client/copy-mark.ts';
import type { SkillView } from '../../skills/api.ts';
import type { UsageListener } from '../../skills/model-tools.ts';
import type { Grant } from '../access/policy.ts';
import type { RequestContext } from '../definitions.ts';
import { Call, type HttpExchange } from '../mcp/call.ts';

const CACHED_METHODS = new Set(['resources/read', 'tools/call']);
/** A request that names one skill or file is short, and a key costs as much as the request is long. */
const LONGEST_REQUEST = 16 * 1024;
const CACHE_BYTES = 32 * 1024 * 1024;
const LARGEST_ANSWER_BYTES = 1024 * 1024;
/** A full cache admits one new answer in this many, so that one pass over a large catalog evicts little. */
const ADMITTED_ONE_IN = 13;
/** Roughly what the cache spends on an entry beside its key and bytes. */
const ENTRY_BYTES = 400;

/** What an answer was made from. */
interface AnswerSource {
  /** The answer is about this skill alone, and is the same for everyone who may see it. */
  skill: Skill;
  view: SkillView;
  /** The view's revision from before `skill` was looked up. */
  revision: number;
  /** Whether the files that the answer depends on are unchanged. */
  isCurrent: () => boolean;
  /** Each cache hit is reported here as a load. */
  usage: UsageListener | undefined;
}

const sources = new WeakMap<HttpExchange, AnswerSource>();

/** Lets identical requests get this request's answer, until its files or the catalog change. */
export function allowCaching(context: RequestContext, source: AnswerSource): void {
  const exchange = Call.exchangeOf(context);
  // A tool that calls another one may add anything to its answer.
  if (exchange && !Call.isNested(context)) sources.set(exchange, source);
}

export class AnswerCache {
  readonly #entries = new LRUCache<string, AnswerSource & { answer: Buffer }>({
    maxSize: CACHE_BYTES,
    maxEntrySize: LARGEST_ANSWER_BYTES,
    sizeCalculation: ({ answer }, key) => answer.length + key.length + ENTRY_BYTES,
  });
  #triesWhileFull = 0;

  /** A hit is counted as a load, so the caller must send it. */
  get(key: string, grant: Grant | undefined): Buffer | undefined {
    const entry = this.#entries.get(key);
    if (!entry || (grant && !grant.sees(entry.skill))) return undefined;
    if (entry.view.revision !== entry.revision || !entry.isCurrent()) return void this.#entries.delete(key);
    entry.usage?.loaded(entry.skill.id);
    return entry.answer;
  }

  /** Stores the answer if its handler allowed that. Returns the answer, as bytes if it was stored. */
  store(key: string, exchange: HttpExchange, text: string): string | Buffer {
    const source = sources.get(exchange);
    if (!source) return text;
    const isFull = this.#entries.calculatedSize + text.length > CACHE_BYTES - LARGEST_ANSWER_BYTES;
    if (isFull && ++this.#triesWhileFull % ADMITTED_ONE_IN !== 0) return text;
    const answer = Buffer.from(text);
    this.#entries.set(key, { ...source, answer });
    return answer;
  }

  clear(): void {
    this.#entries.clear();
  }
}

/**
 * Holds all that can change an answer or make the SDK refuse the request, except who is asking. The rest of `_meta`,
 * such as a progress token or a trace id, differs in every request. Undefined for a request that is never cached.
 */
export function cacheKey(
  { method, params }: JSONRPCRequest,
  requestLength: number,
  era: ProtocolEra,
  site: string | undefined,
): string | undefined {
  if (!CACHED_METHODS.has(method) || requestLength > LONGEST_REQUEST) return undefined;
  const { _meta: meta, ...rest } = params ?? {};
  const envelope = meta && {
    info: meta[CLIENT_INFO_META_KEY],
    capabilities: meta[CLIENT_CAPABILITIES_META_KEY],
    level: meta[LOG_LEVEL_META_KEY],
    isCopy: meta[COPY_MARK],
  };
  return JSON.stringify([era, site, method, rest, envelope]);
}
