import pMap from 'p-map';
import { digestOf } from '../../catalog/digest.ts';
import { checkFileSize, checkSkillSize, fileNotFound } from '../../catalog/refusals.ts';
import {
  type Entry,
  type FileContent,
  type Listing,
  MAIN_FILE,
  type ReadOptions,
  type Scan,
  type Source,
} from '../../catalog/source.ts';
import { type Diagnostic, explain } from '../../errors.ts';
import type { ResourceFolders } from './resource-folders.ts';
import type { SkillInstance } from './skill-instance.ts';
import { skillText } from './skill-text.ts';
import type { ServedTools } from './tool-validation.ts';

/** How long a skill whose instructions could not be read is withheld before the next try. */
const RETRY_MS = 30_000;
const PARALLEL_LOADS = 32;

interface Built {
  main: Uint8Array;
  version: string;
  unlisted: boolean;
  folders: ResourceFolders;
}

/** A source of the skills in code. Each has a generated main file, and its folders on disk. */
export class CodeSource implements Source {
  readonly label: string;
  readonly #skills: () => readonly SkillInstance[];
  readonly #tools: ServedTools | undefined;
  #built = new Map<string, Built>();
  #onChange: (() => void) | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(label: string, skills: () => readonly SkillInstance[], tools?: ServedTools) {
    this.label = label;
    this.#skills = skills;
    this.#tools = tools;
  }

  async scan(): Promise<Scan> {
    const built = new Map<string, Built>();
    const diagnostics: Diagnostic[] = [];
    const build = async (skill: SkillInstance): Promise<void> => {
      const location = `${skill.name}/${MAIN_FILE}`;
      try {
        const main = Buffer.from(skillText(skill, await skill.loadInstructions(), this.#tools));
        built.set(location, {
          main,
          version: digestOf(main),
          unlisted: skill.isHidden(),
          folders: skill.openFolders(),
        });
      } catch (error) {
        diagnostics.push({ code: 'unreadable', severity: 'error', message: explain(error), path: location });
      }
    };
    await pMap(this.#skills(), build, { concurrency: PARALLEL_LOADS });
    this.#built = built;
    clearTimeout(this.#retry);
    if (diagnostics.length > 0) this.#retry = setTimeout(() => this.#onChange?.(), RETRY_MS).unref();
    const entries = Array.from(built, ([location, { version, unlisted }]) => ({ location, version, unlisted }));
    return { entries, diagnostics };
  }

  async files(entry: Entry): Promise<Listing> {
    const { main, version, folders } = this.#find(entry, MAIN_FILE);
    const { files, diagnostics } = await folders.list();
    files.push({ path: MAIN_FILE, size: main.length, digest: () => version });
    checkSkillSize(
      files.length,
      files.reduce((sum, { size }) => sum + size, 0),
    );
    return { files, diagnostics };
  }

  async read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    const { main, version, folders } = this.#find(entry, path);
    if (path !== MAIN_FILE) return folders.read(path, options);
    checkFileSize(path, main.length, options);
    return { bytes: new Uint8Array(main), isCurrent: () => this.isCurrent({ ...entry, version }) };
  }

  isCurrent({ location, version }: Entry): boolean {
    return this.#built.get(location)?.version === version;
  }

  watch(onChange: () => void): void {
    this.#onChange = onChange;
  }

  async close(): Promise<void> {
    clearTimeout(this.#retry);
    this.#onChange = undefined;
  }

  #find({ location }: Entry, path: string): Built {
    const built = this.#built.get(location);
    if (!built) throw fileNotFound(path);
    return built;
  }
}
