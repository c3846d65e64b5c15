import { projectSkillFolders } from '../hosts/index.ts';

/** Where a project keeps skills, as POSIX paths from its root. The earlier wins a clash of names. */
export const projectFolders = (): string[] => ['skills', 'docs/skills', ...projectSkillFolders()];
