import { isPostgresUrl, labelOf } from '../../database/url.ts';
import type { SourceInput } from '../../skills/api.ts';
import type { UsageListener } from '../../skills/model-tools.ts';
import { openUsage, type UsageRecorder, usagePlace } from '../../usage/index.ts';
import type { Log } from './log.ts';

export interface ObserveOptions {
  /** Records usage: in this file or `postgres://` URL, or with `true` where `skillway stats` looks. Default: false. */
  usage?: boolean | string;
  /** Keeps the text of unanswered searches, which can be private. Default: false. */
  keepQueries?: boolean;
  /** Called for each HTTP request. */
  log?: Log;
}

/** What models do with the catalog: counted for the metrics, and passed on to the usage store if there is one. */
export class Activity implements UsageListener {
  readonly usage: UsageRecorder | undefined;
  readonly counts = { shown: 0, loaded: 0, unanswered: 0, suggested: 0 };

  constructor({ usage, keepQueries }: ObserveOptions, sources: SourceInput[], onError: (error: unknown) => void) {
    // `stats` can name only folders and URLs, so skills in code do not affect where usage is recorded.
    const named = sources.filter((source) => typeof source === 'string' || source instanceof URL);
    const to = usage === true ? usagePlace(named) : usage;
    if (typeof to !== 'string') return;
    const isReplica = isPostgresUrl(to) && named.map(String).filter(isPostgresUrl).map(labelOf).includes(labelOf(to));
    this.usage = openUsage({ to, keepQueries, onError, createTables: !isReplica });
  }

  shown(ids: string[]): void {
    this.counts.shown += ids.length;
    this.usage?.shown(ids);
  }

  suggested(ids: string[]): void {
    this.counts.suggested += ids.length;
    this.usage?.suggested(ids);
  }

  loaded(id: string): void {
    this.counts.loaded++;
    this.usage?.loaded(id);
  }

  unanswered(query: string): void {
    this.counts.unanswered++;
    this.usage?.unanswered(query);
  }
}
