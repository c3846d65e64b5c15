import { once } from 'node:events';
import type { Event } from '@parcel/watcher';

export interface FileEvent {
  path: string;
  /** Its content or mode changed. It was neither created nor deleted. */
  isEdit: boolean;
}

export interface TreeListener {
  /** Called once the watch is in place. */
  ready(): void;
  changed(events: FileEvent[]): void;
  signal: AbortSignal;
}

/** Tells of changes at any depth in a real folder, until the signal ends it. Rejects if it cannot go on. */
export type TreeWatch = (root: string, listener: TreeListener) => Promise<void>;

export const UNWATCHED = /(^|[\\/])(node_modules|\.git|\.venv|__pycache__)$/;

export const isOutOfWatches = (error: unknown): boolean =>
  /^(ENOSPC|EMFILE|ENFILE)$/.test((error as NodeJS.ErrnoException | undefined)?.code ?? '');

/** Unless told which, the library first asks a shell for Watchman, and would leave its daemon running. */
const BACKENDS: Partial<Record<NodeJS.Platform, 'fs-events' | 'windows'>> = { darwin: 'fs-events', win32: 'windows' };

/** For systems that watch a whole tree at once. */
export const watchWholeTree: TreeWatch = async (root, listener) => {
  const { default: system } = await import('@parcel/watcher');
  const failed = new AbortController();
  const hear = (error: Error | null, events: Event[]): void =>
    error
      ? failed.abort(error)
      : listener.changed(events.map(({ path, type }) => ({ path, isEdit: type === 'update' })));
  const subscription = await system.subscribe(root, hear, { ignore: [UNWATCHED], backend: BACKENDS[process.platform] });
  try {
    if (listener.signal.aborted) return;
    listener.ready();
    await once(listener.signal, 'abort', { signal: failed.signal });
  } finally {
    // The system refuses to end a watch on a folder that is gone.
    await subscription.unsubscribe().catch(() => {});
  }
};
