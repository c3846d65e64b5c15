import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
  type JSONRPCRequest,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { COPY_MARK } from '../../client/copy-mark.ts';
import type { Grant } from '../access/policy.ts';
import type { Replay } from '../mcp/call.ts';

const REPLAY_BYTES = 32 * 1024 * 1024;
const LARGEST_REPLAY_BYTES = 1024 * 1024;
/** Once it is full: what is asked for often still gets in, and one pass over a large catalog evicts little. */
const ADMITTED_ONE_IN = 13;
/** Roughly what the cache spends on an entry beside its key and bytes. */
const ENTRY_BYTES = 400;

/** Answers that the SDK has given, kept as bytes for identical requests while their handler vouches for them. */
export class Replays {
  readonly #kept = new LRUCache<string, { head: Buffer; replay: Replay }>({
    maxSize: REPLAY_BYTES,
    maxEntrySize: LARGEST_REPLAY_BYTES,
    sizeCalculation: ({ head }, key) => head.length + key.length + ENTRY_BYTES,
  });
  #offers = 0;

  /** An answer that is returned counts as given. */
  take(key: string, grant: Grant | undefined): Buffer | undefined {
    const kept = this.#kept.get(key);
    if (!kept || (grant && !grant.sees(kept.replay.skill))) return undefined;
    if (!kept.replay.isCurrent()) return void this.#kept.delete(key);
    kept.replay.onReplay();
    return kept.head;
  }

  /** Returns the answer, as bytes if it was kept. */
  offer(key: string, answer: string, replay: Replay): string | Buffer {
    const isFull = this.#kept.calculatedSize + answer.length > REPLAY_BYTES - LARGEST_REPLAY_BYTES;
    if (isFull && ++this.#offers % ADMITTED_ONE_IN !== 0) return answer;
    const head = Buffer.from(answer);
    this.#kept.set(key, { head, replay });
    return head;
  }

  clear(): void {
    this.#kept.clear();
  }
}

/**
 * All that an answer, or the SDK's acceptance of the request, can depend on, but for who may see its skill. The rest of
 * `_meta`, such as a progress token or a trace id, is new in every request and changes nothing.
 */
export function replayKey({ method, params }: JSONRPCRequest, era: ProtocolEra, site: string | undefined): string {
  const { _meta: meta, ...rest } = params ?? {};
  const envelope = meta && {
    info: meta[CLIENT_INFO_META_KEY],
    capabilities: meta[CLIENT_CAPABILITIES_META_KEY],
    level: meta[LOG_LEVEL_META_KEY],
    isCopy: meta[COPY_MARK],
  };
  return JSON.stringify([era, site, method, rest, envelope]);
}
