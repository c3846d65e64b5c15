// A copy in a host's folder is kept in sync with the installed skill until somebody edits it.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { changeFolders } from '../client/replace-folder.ts';
import { guardIgnored, isIgnoreFile } from './ignored-files.ts';
import type { Installation } from './installation.ts';
import { LocalFolder } from './local-folder.ts';
import type { Files } from './lock.ts';
import type { HostFolder } from './place.ts';
import type { Step } from './step.ts';

/** Whether the folder holds nothing but what was copied there, or what the skill has or had. */
export function isUntouchedCopy(
  { place, ledger }: Installation,
  { host, folder }: HostFolder,
  { change }: Step,
  copy = new LocalFolder(join(folder, change!.installed.name)),
): boolean {
  const { name, base } = change!.installed;
  const state = copy.state();
  const isLeftOver = [...state.keys()].every(isIgnoreFile);
  if (isLeftOver || fingerprintOf(state) === ledger.get(name)?.copies?.[host]) return true;
  const versions = [base?.files, change!.wanted?.files, new LocalFolder(join(place.skills, name)).version().files];
  return versions.some((files) => files?.size === state.size && copy.holdsAll(files));
}

/** Files that a catalog excludes are neither copied nor removed. Returns whether the ledger has changed. */
export function syncCopies(
  installation: Installation,
  hostFolder: HostFolder,
  steps: Step[],
  onFault: (step: Step, error: unknown) => void,
): Promise<boolean> {
  const { place, ledger } = installation;
  const { host, folder } = hostFolder;
  return changeFolders(folder, (replace, reserve) => {
    let hasChanged = false;
    for (const step of steps) {
      const { name } = step.outcome;
      try {
        const [skill, copy] = [place.skills, folder].map((parent) => new LocalFolder(join(parent, name)));
        const state: Files = step.change!.wanted ? skill.version().files : new Map();
        if (!isUntouchedCopy(installation, hostFolder, step, copy))
          throw new Error('It was edited while the command ran.');
        const outdated = [...state].filter(
          ([path, { digest, executable }]) => copy.digest(path) !== digest || copy.isExecutable(path) === !executable,
        );
        const files = outdated.map(([path, { executable }]) => ({ path, executable, draft: reserve() }));
        for (const { path, draft } of files) copyFileSync(join(skill.path, path), draft);
        const rules = files
          .filter(({ path }) => isIgnoreFile(path))
          .map(({ path }) => ({ path, bytes: skill.read(path) }));
        const unwanted = copy.listed().filter((path) => !state.has(path));
        const { removals, exposed } = guardIgnored(copy, unwanted, rules, state);
        if (exposed.length > 0) throw new Error(`Its ${exposed[0]} would no longer be hidden from git. Move it.`);
        const stale = new Set([...removals, ...copy.emptyFolders]);
        replace(name, { files, seen: copy.files, keep: (path) => !stale.has(path) });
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
