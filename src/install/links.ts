// Shows installed skills to the hosts that look elsewhere: by a link, or by a copy where a link would not work.
import {
  type Dirent,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { explain } from '../errors.ts';
import { isUntouchedCopy, syncCopies } from './copies.ts';
import type { Installation } from './installation.ts';
import { isInLibrary } from './library/layout.ts';
import { type HostFolder, nameIn, type Place, realPathOf } from './place.ts';
import type { Step } from './step.ts';

const NO_LINKS = new Set(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EINVAL']);

/** What is at a skill's name in a host's folder. `stub` is a link that git checked out as a text file. */
type Found = 'nothing' | 'link' | 'stub' | 'folder' | 'other';

/** Links the skills that stay and unlinks those that go. Returns whether the ledger's copies have changed. */
export async function syncLinks(installation: Installation, steps: Step[]): Promise<boolean> {
  let hasCopied = false;
  for (const hostFolder of installation.place.hostFolders) {
    const view = new HostView(installation.place, hostFolder);
    const copies: Step[] = [];
    for (const step of steps.filter((each) => view.concerns(each))) {
      const { name } = step.outcome;
      const found = view.find(name);
      try {
        if (found === 'folder') {
          if (isUntouchedCopy(installation, hostFolder, step)) copies.push(step);
          else view.warnOfStranger(step);
        } else if (found === 'other') view.warnOfStranger(step);
        else if (!step.change!.wanted) rmSync(join(hostFolder.folder, name), { force: true });
        else if (hostFolder.ignoresLinks) {
          rmSync(join(hostFolder.folder, name), { force: true });
          copies.push(step);
        } else if (found !== 'link' && !view.link(name)) copies.push(step);
      } catch (error) {
        view.warn(step, 'link-failed', explain(error));
      }
    }
    if (copies.length === 0) continue;
    const onFault = (step: Step, error: unknown): void => view.warn(step, 'link-failed', explain(error));
    hasCopied = (await syncCopies(installation, hostFolder, copies, onFault)) || hasCopied;
  }
  return hasCopied;
}

/** Only warns, as `syncLinks` would, of what stands in a link's place. */
export function checkLinks(installation: Installation, steps: Step[]): void {
  for (const hostFolder of installation.place.hostFolders) {
    const view = new HostView(installation.place, hostFolder);
    for (const step of steps.filter((each) => view.concerns(each))) {
      const found = view.find(step.outcome.name);
      if (found === 'other' || (found === 'folder' && !isUntouchedCopy(installation, hostFolder, step)))
        view.warnOfStranger(step);
    }
  }
}

/** One host's folder, as it was found. */
class HostView {
  readonly #place: Place;
  readonly #host: HostFolder;
  readonly #children: Map<string, Dirent>;
  /**
   * The relative path from the host's folder to the skills, so that the project can be moved and its links committed.
   */
  readonly #way: string;
  #hasFolder = false;

  constructor(place: Place, host: HostFolder) {
    this.#place = place;
    this.#host = host;
    this.#way = relative(realPathOf(host.folder), place.skills);
    const children = existsSync(`${host.folder}/.`) ? readdirSync(host.folder, { withFileTypes: true }) : [];
    this.#children = new Map(children.map((child) => [child.name, child]));
  }

  concerns({ change, outcome }: Step): boolean {
    if (!change || change.newName || isInLibrary(outcome.name)) return false;
    if (!change.wanted) return outcome.status === 'removed' && this.#children.has(outcome.name);
    return change.wanted.entry.hosts?.includes(this.#host.host) ?? this.#host.isDefault;
  }

  find(name: string): Found {
    const child = this.#children.get(name);
    if (!child) return 'nothing';
    if (child.isDirectory()) return 'folder';
    const [path, target] = [this.#host.folder + sep + name, this.#way + sep + name];
    if (child.isFile()) return readFileSync(path, 'utf8') === target.replaceAll(sep, '/') ? 'stub' : 'other';
    if (!child.isSymbolicLink()) return 'other';
    const actual = readlinkSync(path);
    if (actual === target) return 'link';
    const leadsTo = realPathOf(resolve(realPathOf(this.#host.folder), actual));
    return leadsTo === realPathOf(join(this.#place.skills, name)) ? 'link' : 'other';
  }

  /** Returns false where links are not allowed. */
  link(name: string): boolean {
    const path = join(this.#host.folder, name);
    if (this.#children.has(name)) rmSync(path);
    if (!this.#hasFolder) mkdirSync(this.#host.folder, { recursive: true });
    this.#hasFolder = true;
    try {
      symlinkSync(join(this.#way, name), path, 'dir');
      return true;
    } catch (error) {
      if (NO_LINKS.has((error as NodeJS.ErrnoException).code ?? '')) return false;
      throw error;
    }
  }

  warnOfStranger(step: Step): void {
    const advice = 'Move what you need out of it, delete it, and run "skillway install".';
    const message = step.change!.wanted
      ? `Left alone: it is not the installed skill, and hosts that look here see it instead. ${advice}`
      : 'Left alone: it is not the skill that was removed.';
    this.warn(step, 'link-taken', message);
  }

  warn({ outcome }: Step, code: string, message: string): void {
    const path = nameIn(this.#place, join(this.#host.folder, outcome.name));
    (outcome.warnings ??= []).push({ code, severity: code === 'link-failed' ? 'error' : 'warning', message, path });
  }
}
