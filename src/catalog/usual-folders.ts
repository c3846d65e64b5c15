import { hostPath, projectSkillFolders, userSkillFolders } from '../hosts/index.ts';

/** The library: installed skills that no host lists. It is under a project's root, or under the home folder. */
export const LIBRARY_FOLDER = '.agents/library';

/** Where a project keeps skills, as POSIX paths from its root. The earlier wins a clash of names. */
export const projectFolders = (): string[] => ['skills', 'docs/skills', ...projectSkillFolders(), LIBRARY_FOLDER];

/** Where this user keeps skills, as absolute paths. */
export const userFolders = (): string[] => [...userSkillFolders(), hostPath(`~/${LIBRARY_FOLDER}`)];

export const isLibraryFolder = (path: string): boolean =>
  `/${path.replaceAll('\\', '/')}`.endsWith(`/${LIBRARY_FOLDER}`);
