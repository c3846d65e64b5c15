import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Diagnostic } from '../../errors.ts';
import { stampOf, statOf } from './stamp.ts';
import { type FileEvent, isOutOfWatches, UNWATCHED, watchWholeTree } from './tree-watch.ts';
import { watchEachFolder } from './watch-each-folder.ts';

const POLL_MS = 400;
/** Polling takes at most about this share of the thread. */
const POLL_SHARE = 0.02;
/** Doubles with each failure to watch a tree. */
const FIRST_RETRY_MS = 1000;

/** Without watches, polling may go on for good. A walk is about half the work of a scan. */
const WITHOUT_WATCHES = { pollMs: 2000, walkShare: 0.005, firstRetryMs: 60_000 };

export function outOfWatches(path: string): Diagnostic {
  const message =
    'The system has no file watches left, so changes here show late. ' +
    'On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.';
  return { code: 'out-of-watches', severity: 'warning', message, path };
}

const watchTree = process.platform === 'linux' ? watchEachFolder : watchWholeTree;

interface Tree {
  /** Another folder that takes its path needs a watch of its own. */
  identity: string;
  /** Until the watch is ready, the system cannot report changes here. */
  isReady: boolean;
  isOutOfWatches?: boolean;
  stop: AbortController;
}

/**
 * Reports changes under a root and wherever its links lead. The system's events cover whole trees. Polling covers the
 * rest: the root and the links themselves, and any tree that is not being watched.
 */
export class Watcher {
  readonly #trees = new Map<string, Tree>();
  readonly #runs = new Set<Promise<void>>();
  #links = new Map<string, string>();
  #timer: NodeJS.Timeout;
  #scanMs = 0;
  /** Without `events`, anything may have changed. */
  readonly #onChange: (events?: FileEvent[]) => void;

  constructor(onChange: (events?: FileEvent[]) => void) {
    this.#onChange = onChange;
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
  }

  get isOutOfWatches(): boolean {
    return [...this.#trees.values()].some((tree) => tree.isOutOfWatches);
  }

  /** Takes the links that a scan met, each with the real folder that it leads to, and how long that scan took. */
  follow(links: ReadonlyMap<string, string | undefined>, scanMs: number): void {
    this.#scanMs = scanMs;
    const wanted = outermost(new Set([...links.values()].filter((folder) => folder !== undefined)));
    for (const folder of this.#trees.keys()) if (!wanted.has(folder)) this.#drop(folder);
    for (const folder of wanted) if (this.#trees.get(folder)?.identity !== identityOf(folder)) this.#renew(folder);
    // What a new link pointed to during the scan is known only if it leads to a watched tree. Any other link is checked
    // again.
    const known = (link: string, folder = ''): string =>
      this.#links.get(link) ?? this.#trees.get(folder)?.identity ?? '';
    this.#links = new Map(Array.from(links, ([link, folder]) => [link, known(link, folder)]));
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    for (const folder of this.#trees.keys()) this.#drop(folder);
    await Promise.all(this.#runs);
  }

  #poll(): void {
    const start = performance.now();
    let hasChanged = false;
    for (const [link, before] of this.#links) {
      const now = identityOf(link);
      if (now === before) continue;
      this.#links.set(link, now);
      hasChanged = true;
    }
    const isBlind = [...this.#trees.values()].some((tree) => !tree.isReady);
    const rest = this.isOutOfWatches
      ? Math.max(WITHOUT_WATCHES.pollMs, this.#scanMs / WITHOUT_WATCHES.walkShare)
      : Math.max(POLL_MS, isBlind ? 3 * this.#scanMs : 0);
    const wait = Math.max(rest, (performance.now() - start) / POLL_SHARE);
    this.#timer = setTimeout(() => this.#poll(), wait);
    if (hasChanged || isBlind) this.#onChange();
  }

  #renew(folder: string): void {
    this.#drop(folder);
    const tree = { identity: identityOf(folder), isReady: false, stop: new AbortController() };
    this.#trees.set(folder, tree);
    const run = this.#keepWatching(folder, tree).finally(() => this.#runs.delete(run));
    this.#runs.add(run);
  }

  async #keepWatching(folder: string, tree: Tree): Promise<void> {
    const { signal } = tree.stop;
    const ready = (): void => {
      Object.assign(tree, { isReady: true, isOutOfWatches: false });
      this.#onChange();
    };
    for (let wait = FIRST_RETRY_MS; !signal.aborted; wait *= 2) {
      // Out of watches, or the folder is gone: polling stands in.
      await watchTree(folder, { ready, changed: this.#onChange, signal }).catch((error) => {
        tree.isOutOfWatches = isOutOfWatches(error);
        if (!tree.isOutOfWatches) return;
        // Retry seldom, because each attempt uses up every watch that other programs have left.
        wait = Math.max(wait, WITHOUT_WATCHES.firstRetryMs);
        this.#onChange();
      });
      tree.isReady = false;
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }

  #drop(folder: string): void {
    this.#trees.get(folder)?.stop.abort();
    this.#trees.delete(folder);
  }
}

/** Differs when a path comes to mean another folder, or when the file that it means changes. */
function identityOf(path: string): string {
  const stats = statOf(path);
  return stats?.isDirectory() ? `${stats.ino}:${stats.birthtimeMs}` : stampOf(stats);
}

/** The folders that are not inside any of the others. */
function outermost(folders: ReadonlySet<string>): Set<string> {
  const isInner = (folder: string): boolean =>
    folder !== dirname(folder) && !UNWATCHED.test(folder) && (folders.has(dirname(folder)) || isInner(dirname(folder)));
  return new Set([...folders].filter((folder) => !isInner(folder)));
}
