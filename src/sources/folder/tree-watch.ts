import { once } from 'node:events';
import type { Event } from '@parcel/watcher';

export interface Change {
  path: string;
  /** Its content or mode changed; it neither came nor went. */
  isEdit: boolean;
}

export interface TreeListener {
  /** From now on, every change is heard. `deepen` watches the subfolders of a folder that `isShallow` no more. */
  ready(deepen?: (folder: string) => void): void;
  /** Whether a folder's subfolders may go unwatched, where each watch has a cost. */
  isShallow(folder: string): boolean;
  changed(changes: Change[]): void;
  signal: AbortSignal;
}

/** Tells of changes at any depth in a real folder, until the signal ends it. Rejects if it cannot go on. */
export type TreeWatch = (root: string, listener: TreeListener) => Promise<void>;

export const UNWATCHED = /(^|[\\/])(node_modules|\.git|\.venv|__pycache__)$/;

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
