import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { isWithin } from '../../paths.ts';
import type { SkillView } from '../../skills/api.ts';
import { namedInPlugin } from '../../skills/placeholders.ts';
import { copySkill, localFolderOf } from '../../skills/skill-folder.ts';
import { ProtectedPaths } from './protected-paths.ts';

/** The folders of the skills that a model has loaded, which its commands may read. */
export class SkillFolders {
  readonly #copiesFolder: string;
  readonly #workspace: string;
  readonly #local = new Map<string, ProtectedPaths>();

  constructor(workspace: string, copiesFolder: string) {
    this.#workspace = workspace;
    this.#copiesFolder = copiesFolder;
  }

  /** A skill is copied if it has no folder on this machine, or if that folder holds the workspace, which must stay writable. */
  async add(skill: Skill, skills: SkillView): Promise<string> {
    const local = localFolderOf(skill);
    const folder = local && (await realpath(local));
    if (!folder || isWithin(folder, this.#workspace)) return copySkill(skill, skills, this.#copiesFolder);
    this.#open(folder);
    await this.#addFromPlugin(skill, skills);
    return folder;
  }

  /** The folders on this machine, and the credential files in them. */
  async paths(): Promise<{ folders: string[]; hidden: string[] }> {
    const found = await Promise.all([...this.#local.values()].map((paths) => paths.hidden()));
    return { folders: [...this.#local.keys()], hidden: found.flat() };
  }

  /**
   * A skill may read only those folders of its plugin that its instructions name, and none that holds the workspace.
   */
  async #addFromPlugin({ id, plugin }: Skill, skills: SkillView): Promise<void> {
    if (!plugin) return;
    for (const name of namedInPlugin((await skills.load(id)).body)) {
      const path = join(plugin.root, name);
      const isFolder = (await realpath(path).catch(() => undefined)) === path && (await stat(path)).isDirectory();
      if (isFolder && name !== 'skills' && !isWithin(path, this.#workspace)) this.#open(path);
    }
  }

  #open(folder: string): void {
    if (!this.#local.has(folder)) this.#local.set(folder, new ProtectedPaths(folder));
  }
}
