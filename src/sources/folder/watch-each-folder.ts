// Linux watches one folder at a time. @parcel/watcher misses the folders inside a tree that arrives whole, and takes
// time in proportion to the whole tree for each folder that goes: seconds, for one `git checkout`.
import { type FSWatcher, lstatSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainFile } from '../../catalog/layout.ts';
import { POLICY_FOLDER } from '../../catalog/policy-file.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import { countEvent, onFlood } from './event-flood.ts';
import { childrenOf } from './source-path.ts';
import { isOutOfWatches, type TreeListener, type TreeWatch, UNWATCHED } from './tree-watch.ts';

/** Long enough for all the events of one save to arrive together. */
const GATHER_MS = 30;
/** These subfolders of a skill can change the catalog itself, by a policy file or by more skills. */
const ALWAYS_WATCHED = new Set([POLICY_FOLDER, 'skills']);
const OUT_OF_REACH = /^(ENOENT|ENOTDIR|EACCES|EPERM|ENAMETOOLONG)$/;

interface Folder {
  path: string;
  /** Absent once it is closed. */
  watcher?: FSWatcher;
  children?: Map<string, Folder>;
  /** It is a skill whose subfolders are not watched, in order to save watches. */
  isPartial?: boolean;
}

export const watchEachFolder: TreeWatch = (root, listener) => new FolderWatches(listener).run(root);

class FolderWatches {
  readonly #listener: TreeListener;
  readonly #pace: Pace;
  #heard: { folder: Folder; name: string; isEdit: boolean }[] = [];
  /** In a tree of more folders than this, the subfolders of further skills are not watched. */
  #mostFolders: number = limits.watchedFolders;
  #mayHaveMissed = false;
  #wake: (() => void) | undefined;

  constructor(listener: TreeListener) {
    this.#listener = listener;
    this.#pace = new Pace(listener.signal);
    listener.signal.addEventListener('abort', () => this.#wake?.());
  }

  async run(path: string): Promise<void> {
    const { signal } = this.#listener;
    const root: Folder = { path };
    const stopHearingFloods = onFlood(() => {
      this.#mayHaveMissed = true;
      this.#wake?.();
    });
    try {
      await sleep(GATHER_MS, undefined, { signal });
      await this.#watchRoot(root).catch((error) => {
        if (!isOutOfWatches(error)) throw error;
        // The system may still have enough watches for the skills' own folders.
        this.#mostFolders = 0;
        close(root);
        return this.#watchRoot(root);
      });
      this.#listener.ready();
      while (!signal.aborted) {
        if (this.#heard.length === 0 && !this.#mayHaveMissed)
          await new Promise<void>((resolve) => (this.#wake = resolve));
        await sleep(GATHER_MS, undefined, { signal });
        await this.#catchUp(root);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      stopHearingFloods();
      close(root);
    }
  }

  /**
   * New folders are watched before the listener is told, so every change in them is found by the scan or by an event.
   */
  async #catchUp(root: Folder): Promise<void> {
    const heard = this.#heard.splice(0);
    // A watched folder reports its own removal as an event with its own name.
    const isRootGone = heard.some(
      ({ folder, name, isEdit }) => folder === root && !isEdit && name === basename(root.path),
    );
    const startsOver = isRootGone || this.#mayHaveMissed;
    this.#mayHaveMissed = false;
    const edits = new Map<string, boolean>();
    if (startsOver) await this.#watchRoot(root);
    for (const { folder, name, isEdit } of heard) {
      const path = join(folder.path, name);
      if (!folder.watcher || edits.get(path) === false || UNWATCHED.test(name)) continue;
      edits.set(path, isEdit);
      // Without its main file, a skill's folder may be a group of other skills.
      if (folder.isPartial && !isEdit && isMainFile(name)) await this.#watch(folder);
      if (!startsOver && (!isEdit || !folder.children?.get(name)?.watcher)) await this.#renew(folder, name);
      if (this.#pace.due) await this.#pace.rest();
    }
    if (startsOver) edits.set(root.path, false);
    if (edits.size > 0) this.#listener.changed(Array.from(edits, ([path, isEdit]) => ({ path, isEdit })));
  }

  /** A folder may have been replaced by another of the same name, so watch it anew. */
  async #renew(parent: Folder, name: string): Promise<void> {
    const before = parent.children?.get(name);
    if (before) close(before);
    parent.children?.delete(name);
    if (inReach(() => lstatSync(join(parent.path, name), { throwIfNoEntry: false }))?.isDirectory())
      await this.#watch(childOf(parent, name));
  }

  async #watchRoot(root: Folder): Promise<void> {
    await this.#watch(root);
    if (!root.watcher) throw new Error(`${root.path} cannot be watched.`);
  }

  /** Watches a tree as it is now, in place of what was watched there. */
  async #watch(top: Folder): Promise<void> {
    const folders = [top];
    for (const folder of folders) {
      const before = folder.watcher;
      folder.watcher = inReach(() => watch(folder.path, (type, name) => this.#hear(folder, type, name)));
      before?.close();
      const entries = (await childrenOf(folder.path).catch(passOver)) ?? [];
      folder.isPartial = folders.length > this.#mostFolders && entries.some(({ name }) => isMainFile(name));
      const names = new Set<string>();
      for (const entry of entries) {
        if (!entry.isDirectory() || UNWATCHED.test(entry.name)) continue;
        if (folder.isPartial && !ALWAYS_WATCHED.has(entry.name)) continue;
        names.add(entry.name);
        folders.push(folder.children?.get(entry.name) ?? childOf(folder, entry.name));
        if (this.#pace.due) await this.#pace.rest();
      }
      for (const [name, child] of folder.children ?? [])
        if (!names.has(name) && folder.children!.delete(name)) close(child);
      if (this.#pace.due) await this.#pace.rest();
    }
  }

  #hear(folder: Folder, type: string, name: string | null): void {
    countEvent();
    this.#heard.push({ folder, name: name ?? basename(folder.path), isEdit: type === 'change' });
    this.#wake?.();
  }
}

function childOf(parent: Folder, name: string): Folder {
  const child = { path: join(parent.path, name) };
  (parent.children ??= new Map()).set(name, child);
  return child;
}

function close(folder: Folder): void {
  folder.watcher?.close();
  folder.watcher = undefined;
  folder.children?.forEach(close);
}

function inReach<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    return passOver(error);
  }
}

/** A folder that is gone or unreadable is skipped. Running out of watches is a failure. */
function passOver(error: unknown): undefined {
  if (!OUT_OF_REACH.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
}
