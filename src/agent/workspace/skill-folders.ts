import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { checkFileList } from '../../client/safe-paths.ts';
import type { SkillView } from '../../skills/api.ts';
import { localFolderOf } from '../../skills/model-tools.ts';
import { ProtectedPaths } from './protected-paths.ts';

/** The folders of the skills that a model has loaded, which its commands may read. */
export class SkillFolders {
  readonly #copiesFolder: string;
  readonly #copies = new Map<string, string>();
  readonly #local = new Map<string, ProtectedPaths>();

  constructor(copiesFolder: string) {
    this.#copiesFolder = copiesFolder;
  }

  /** A skill that has no folder on this machine is copied to one. */
  async add(skill: Skill, skills: SkillView): Promise<string> {
    const local = localFolderOf(skill);
    if (!local) return this.#copy(skill, skills);
    const folder = await realpath(local);
    if (!this.#local.has(folder)) this.#local.set(folder, new ProtectedPaths(folder));
    return folder;
  }

  /** The folders on this machine, and the credential files in them. */
  async paths(): Promise<{ folders: string[]; hidden: string[] }> {
    const found = await Promise.all([...this.#local.values()].map((paths) => paths.find([])));
    return { folders: [...this.#local.keys()], hidden: found.flatMap(({ hidden }) => hidden) };
  }

  async #copy({ id }: Skill, skills: SkillView): Promise<string> {
    const files = await skills.files(id);
    const version = JSON.stringify(files);
    if (this.#copies.has(version)) return this.#copies.get(version)!;
    checkFileList(files);
    const folder = await mkdtemp(join(this.#copiesFolder, `${id.split('/').at(-1)}-`));
    for (const { path, executable } of files) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), await skills.read(id, path), { mode: executable ? 0o700 : 0o600 });
    }
    this.#copies.set(version, folder);
    return folder;
  }
}
