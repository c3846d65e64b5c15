import { dirname } from 'node:path';
import type { AsyncSubscription, Event } from '@parcel/watcher';
import { stampOf, statOf } from './stamp.ts';

const POLL_MS = 400;
/** Polling takes at most about this share of the thread. */
const POLL_SHARE = 0.02;
const UNWATCHED = /(^|[\\/])(node_modules|\.git|\.venv|__pycache__)$/;

interface Tree {
  /** Absent while the system cannot tell of changes here: before it is ready, or when it has refused. */
  subscription?: AsyncSubscription;
  /** Subscribing and unsubscribing, in turn. */
  work: Promise<void>;
  isRenewalDue?: boolean;
}

/**
 * Tells of changes under a root and wherever its links lead. The system's events cover whole trees. Polling covers
 * what they cannot: the root and the links themselves, and any tree without a subscription.
 */
export class Watcher {
  readonly #trees = new Map<string, Tree>();
  #links = new Map<string, string>();
  #timer: NodeJS.Timeout;
  #scanMs = 0;
  readonly #onChange: (paths: string[]) => void;

  constructor(onChange: (paths: string[]) => void) {
    this.#onChange = onChange;
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
  }

  /** Takes the links that a scan met, each with the real folder that it leads to, and how long that scan took. */
  follow(links: ReadonlyMap<string, string | undefined>, scanMs: number): void {
    this.#scanMs = scanMs;
    this.#links = new Map([...links.keys()].map((link) => [link, this.#links.get(link) ?? 'new']));
    const wanted = outermost(new Set([...links.values()].filter((folder) => folder !== undefined)));
    for (const folder of this.#trees.keys()) if (!wanted.has(folder)) void this.#drop(folder);
    for (const folder of wanted) {
      if (this.#trees.has(folder)) continue;
      this.#trees.set(folder, { work: Promise.resolve() });
      this.#renew(folder);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await Promise.all([...this.#trees.keys()].map((folder) => this.#drop(folder)));
  }

  #poll(): void {
    const start = performance.now();
    let hasChanged = false;
    for (const [link, before] of this.#links) {
      const now = identityOf(link);
      if (now === before) continue;
      this.#links.set(link, now);
      hasChanged = true;
      if (before !== 'new') for (const folder of this.#trees.keys()) this.#renew(folder);
    }
    const isBlind = [...this.#trees.values()].some((tree) => !tree.subscription);
    const wait = Math.max(POLL_MS, (performance.now() - start) / POLL_SHARE, isBlind ? 3 * this.#scanMs : 0);
    this.#timer = setTimeout(() => this.#poll(), wait);
    if (hasChanged || isBlind) this.#onChange([]);
  }

  #renew(folder: string): void {
    const tree = this.#trees.get(folder);
    if (!tree || tree.isRenewalDue) return;
    tree.isRenewalDue = true;
    tree.work = tree.work.then(async () => {
      await unsubscribe(tree);
      tree.isRenewalDue = false;
      if (this.#trees.get(folder) !== tree) return;
      try {
        const { default: system } = await import('@parcel/watcher');
        const hear = (error: Error | null, events: Event[] = []): void => this.#hear(folder, error, events);
        tree.subscription = await system.subscribe(folder, hear, {
          ignore: [UNWATCHED],
          backend: BACKENDS[process.platform],
        });
        this.#onChange([]);
      } catch {
        // Out of watches, or the folder is gone: polling goes on.
      }
    });
  }

  #hear(folder: string, error: Error | null, events: Event[]): void {
    this.#onChange(events.map((event) => event.path));
    // On Linux, a subscription does not learn of the folders inside a tree that arrives whole.
    const isNewFolder = ({ type, path }: Event): boolean | undefined =>
      type !== 'delete' && statOf(path)?.isDirectory();
    if (error || (process.platform === 'linux' && events.some(isNewFolder))) this.#renew(folder);
  }

  async #drop(folder: string): Promise<void> {
    const tree = this.#trees.get(folder)!;
    this.#trees.delete(folder);
    await tree.work;
    await unsubscribe(tree);
  }
}

/** Unless told which, the library first asks a shell for Watchman, and would leave its daemon running. */
const BACKENDS: Partial<Record<NodeJS.Platform, 'inotify' | 'fs-events' | 'windows'>> = {
  linux: 'inotify',
  darwin: 'fs-events',
  win32: 'windows',
};

async function unsubscribe(tree: Tree): Promise<void> {
  const { subscription } = tree;
  tree.subscription = undefined;
  // The system refuses to end a watch on a folder that is gone.
  await subscription?.unsubscribe().catch(() => {});
}

/** Differs when a path comes to mean another folder, or when the file that it means changes. */
function identityOf(path: string): string {
  const stats = statOf(path);
  return stats?.isDirectory() ? `${stats.ino}:${stats.birthtimeMs}` : stampOf(stats);
}

/** A path and each folder above it. */
export function* upwardsFrom(path: string): Generator<string> {
  for (let below; path !== below; below = path, path = dirname(path)) yield path;
}

function outermost(folders: ReadonlySet<string>): Set<string> {
  const isInner = (folder: string): boolean => [...upwardsFrom(folder)].slice(1).some((above) => folders.has(above));
  return new Set([...folders].filter((folder) => !isInner(folder)));
}
