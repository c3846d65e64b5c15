import { setTimeout } from 'node:timers/promises';
import type { Database } from '../../database/database.ts';
import { CHANNEL, type Head, readHead } from '../../database/versions.ts';

const POLL_MS = 500;
const LISTEN_AGAIN_MS = 2000;

export interface Follower {
  /** A version has been committed. */
  onNotified(): void;
  onPolled(head: Head | undefined): void;
  onUnreachable(): void;
}

/** Notifications are quick, but are lost with a connection and do not pass every pooler. Polling is the fallback. */
export function follow(database: Database, follower: Follower, signal: AbortSignal): void {
  async function repeat(pauseMs: number, work: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      await work().catch(() => signal.aborted || follower.onUnreachable());
      await setTimeout(pauseMs, undefined, { signal }).catch(() => {});
    }
  }
  void repeat(LISTEN_AGAIN_MS, () => database.listen(CHANNEL, () => follower.onNotified()));
  void repeat(POLL_MS, async () => follower.onPolled(await readHead(database)));
}
