import { setTimeout as pause } from 'node:timers/promises';
import { explain, SkillwayError } from '../errors.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { reportOf, type UsageReportOptions, type UsageReport, type VisibleSkills } from './report.ts';
import {
  addDay,
  dayOf,
  DAYS_KEPT,
  increase,
  increaseQuery,
  NO_TEXT,
  noCounts,
  type Tally,
  type UsageStore,
} from './tally.ts';

const BATCH_MS = 5000;
/** A store that hangs must not keep a server from stopping. */
const CLOSE_WAIT_MS = 4000;
const LONGEST_QUERY = 200;
/** A load within this time of a suggestion counts as following it. */
const FOLLOW_MS = 10 * 60_000;

export interface RecorderOptions {
  /** Keep the text of unanswered queries, which can be private. Default: false, so they are only counted. */
  keepQueries?: boolean;
  /** Called once for each outage in which the store cannot be written. The counts wait in memory. */
  onError?: (error: SkillwayError) => void;
}

/** Counts in memory and writes in batches, so recording an event neither waits nor throws. */
export class UsageRecorder {
  /** The file, or the database's URL without credentials. */
  readonly label: string;
  readonly keepsQueries: boolean;
  readonly #store: UsageStore;
  readonly #options: RecorderOptions;
  readonly #flush = oneAtATime(() => this.#write());
  /** When the prompt hook last suggested each skill that has not been loaded since. */
  readonly #suggestedAt = new Map<string, number>();
  #counts = noCounts();
  #timer: NodeJS.Timeout | undefined;
  #unwritten: Tally = new Map();
  #isDown = false;
  #closed: Promise<void> | undefined;

  constructor(store: UsageStore, options: RecorderOptions) {
    this.label = store.label;
    this.keepsQueries = options.keepQueries ?? false;
    this.#store = store;
    this.#options = options;
  }

  /** A search offered these skills. */
  shown(ids: Iterable<string>): void {
    for (const id of ids) increase(this.#counts.shown, id);
    this.#schedule();
  }

  /** The prompt hook put these skills before a model. */
  suggested(ids: Iterable<string>): void {
    for (const id of ids) {
      increase(this.#counts.suggested, id);
      this.#suggestedAt.set(id, Date.now());
    }
    this.#schedule();
  }

  loaded(id: string): void {
    increase(this.#counts.loaded, id);
    if (Date.now() - (this.#suggestedAt.get(id) ?? 0) < FOLLOW_MS) increase(this.#counts.followed, id);
    this.#suggestedAt.delete(id);
    this.#schedule();
  }

  /** A search found no skill that fits. */
  unanswered(query: string): void {
    increaseQuery(this.#counts.unanswered, this.keepsQueries ? textOf(query) : NO_TEXT);
    this.#schedule();
  }

  /** Covers every process that shares the store. Rejects if the store cannot be read. */
  async report(skills: VisibleSkills, { days = 30, limit = 20 }: UsageReportOptions = {}): Promise<UsageReport> {
    await this.#flush();
    const tally = await this.#store.read(dayOf(Math.min(days, DAYS_KEPT) - 1));
    if (this.#isDown) for (const [day, counts] of this.#unwritten) addDay(tally, day, counts);
    return reportOf(tally, skills, { days, limit });
  }

  /** Writes what is left, if it can. Never rejects. */
  close(): Promise<void> {
    this.#closed ??= Promise.race([this.#flush(), pause(CLOSE_WAIT_MS, undefined, { ref: false })]).then(() =>
      this.#store.close?.(),
    );
    return this.#closed;
  }

  #schedule(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => void this.#flush(), BATCH_MS).unref();
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (Object.values(this.#counts).some(({ size }) => size > 0)) addDay(this.#unwritten, dayOf(), this.#counts);
    this.#counts = noCounts();
    if (this.#unwritten.size === 0) return;
    try {
      await this.#store.add(this.#unwritten);
      this.#unwritten = new Map();
      this.#isDown = false;
    } catch (cause) {
      const error = new SkillwayError('usage-not-written', `Usage cannot be written now: ${explain(cause)}`, { cause });
      if (!this.#isDown) queueMicrotask(() => this.#options.onError?.(error));
      this.#isDown = true;
      this.#schedule();
    }
  }
}

/**
 * Shortens a query to one line. The round trip through UTF-8 repairs a cut surrogate pair, and frees the long string
 * that it was cut from.
 */
function textOf(query: string): string {
  const line = query
    .trimStart()
    .slice(0, LONGEST_QUERY)
    .replace(/[\s\p{Cc}]+/gu, ' ');
  return Buffer.from(line.trim()).toString();
}
