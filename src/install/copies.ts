// A copy in a host's folder follows the installed skill for as long as nobody edits it.
import { join } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { changeFolders } from '../client/replace-folder.ts';
import { guardIgnored, isIgnoreFile } from './ignored-files.ts';
import { LocalFolder } from './local-folder.ts';
import type { Files } from './lock.ts';
import type { HostFolder } from './place.ts';
import type { Step } from './step.ts';
import type { Workspace } from './workspace.ts';

/** Whether the folder holds nothing but what was copied there, or what the skill has or had. */
export function isUntouchedCopy({ place, ledger }: Workspace, { host, folder }: HostFolder, { change }: Step): boolean {
  const { name, base } = change!.installed;
  const copy = new LocalFolder(join(folder, name));
  const state = copy.state();
  const isLeftOver = [...state.keys()].every(isIgnoreFile);
  if (isLeftOver || fingerprintOf(state) === ledger.get(name)?.copies?.[host]) return true;
  const versions = [base?.files, change!.wanted?.files, new LocalFolder(join(place.skills, name)).version().files];
  return versions.some((files) => files?.size === state.size && copy.holdsAll(files));
}

/** Files that a catalog excludes are neither copied nor removed. Returns whether the ledger has changed. */
export function syncCopies(
  { place, ledger }: Workspace,
  { host, folder }: HostFolder,
  steps: Step[],
  onFault: (step: Step, error: unknown) => void,
): Promise<boolean> {
  return changeFolders(folder, (replace) => {
    let hasChanged = false;
    for (const step of steps) {
      const { name } = step.outcome;
      try {
        const [skill, copy] = [place.skills, folder].map((parent) => new LocalFolder(join(parent, name)));
        const state: Files = step.change!.wanted ? skill.version().files : new Map();
        const files = Array.from(state, ([path, { executable }]) => ({ path, executable, bytes: skill.read(path) }));
        const unwanted = copy.listed().filter((path) => !state.has(path));
        const { removals, exposed } = guardIgnored(copy, unwanted, files, state);
        if (exposed.length > 0) throw new Error(`Its ${exposed[0]} would no longer be hidden from git. Move it.`);
        const stale = new Set([...removals, ...copy.emptyFolders]);
        replace(name, { files, keep: (path) => !stale.has(path) });
        const [held, fingerprint] = [ledger.get(name), fingerprintOf(state)];
        if (!held || held.copies?.[host] === fingerprint) continue;
        held.copies = { ...held.copies, [host]: fingerprint };
        hasChanged = true;
      } catch (error) {
        onFault(step, error);
      }
    }
    return hasChanged;
  });
}

function fingerprintOf(files: Files): string {
  return digestOf(JSON.stringify(Array.from(files, ([path, { digest }]) => `${digest} ${path}`).sort()));
}
