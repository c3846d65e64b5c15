import { digestOf } from '../catalog/digest.ts';
import { guardIgnored, isIgnoreFile } from './ignored-files.ts';
import { hasImportedHash } from './imported-lock.ts';
import type { Installed } from './installation.ts';
import { globFor } from './library/followed.ts';
import { isInLibrary, isShared, sourceFolderOf } from './library/layout.ts';
import type { Files } from './lock.ts';
import { installedNames } from './names.ts';
import type { Report } from './outcome.ts';
import { placeOf } from './place.ts';
import { requireLock, run, type JobOptions } from './run.ts';
import type { Step } from './step.ts';

/**
 * Removes skills, with their links and lock entries. Edited files are deleted only if approved, and added files never.
 */
export async function removeSkills(skills: readonly string[], options: JobOptions = {}): Promise<Report> {
  const place = placeOf(options);
  requireLock(place);
  return run(place, options, {
    names(installation) {
      const { lock, ledger, followed } = installation;
      const held = Array.from(ledger, ([name, { entry }]) => [name, entry] as const);
      const names = new Set(installedNames(skills, new Map([...held, ...lock.skills])));
      for (const name of [...names].filter((each) => !isShared(each))) {
        const entry = lock.skills.get(name);
        if (!entry?.location) continue;
        // Exclude the skill from its followed source, or the next update would bring it back.
        const folder = isInLibrary(name) ? sourceFolderOf(name) : installation.layout.folderFor(entry.source);
        const source = followed.get(folder);
        if (source)
          followed.set(folder, { ...source, exclude: [...new Set([...source.exclude, globFor(entry.location)])] });
      }
      const isUnused = (name: string): boolean => installation.lockedIn(name).every(([skill]) => names.has(skill));
      return [...names, ...[...lock.skills.keys()].filter((name) => isShared(name) && isUnused(name))];
    },
    plan: async (installed) => planRemoval(await withImportedBase(installed)),
  });
}

export function planRemoval(installed: Installed): Step {
  const { name, local, base } = installed;
  const files: Files = base?.files ?? new Map();
  const present = [...files.keys()].filter((path) => local.files.has(path)).sort();
  const { removals } = guardIgnored(local, present);
  const guards = present.filter((path) => isIgnoreFile(path) && !removals.includes(path));
  const added = [...local.files.keys()].filter((path) => !files.has(path)).sort();
  const edits = local.editsTo(files).filter(({ kind, path }) => kind === 'edited' && !guards.includes(path));
  const guarding = guards.length > 0 ? `kept, to hide your files from git: ${guards.join(', ')}` : undefined;
  return {
    outcome: {
      name,
      status: 'removed',
      message: local.isObstacle ? `${local.path} is a link or a file, and is still there.` : guarding,
      changed: removals,
      edits: added.map((path) => ({ path, kind: 'added' })),
    },
    change: { installed, writes: [], removals },
    unapproved:
      edits.length > 0
        ? {
            name,
            status: 'refused',
            message: 'It has local edits. --force discards them.',
            edits,
          }
        : undefined,
  };
}

/**
 * Another installer's hash tells only whether the whole folder is unchanged. If it is not, any file may have been
 * edited.
 */
async function withImportedBase(installed: Installed): Promise<Installed> {
  const { local, locked, base } = installed;
  if (base || locked?.files.size !== 0) return installed;
  if (await hasImportedHash(local.version(), locked.importedHash))
    return { ...installed, base: { ...locked, files: local.version().files } };
  const unknown = { digest: digestOf(''), executable: false };
  return { ...installed, base: { ...locked, files: new Map(local.listed().map((path) => [path, unknown])) } };
}
