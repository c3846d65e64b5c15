import { holdsCredentials } from '../../catalog/credentials.ts';
import { digestOf } from '../../catalog/digest.ts';
import { isExcludedPath } from '../../catalog/exclusions.ts';
import { isWithheldAmong } from '../../catalog/ignore-rules.ts';
import { isLoneFile, isMainFile, mainFileAmong } from '../../catalog/layout.ts';
import { meansManualOnly, POLICY_FILE } from '../../catalog/policy-file.ts';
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
import { SkillwayError } from '../../errors.ts';

/** Contents by POSIX path, laid out as in a folder: `{ 'tides/SKILL.md': '…', 'tides/harbours.csv': bytes }`. */
export type MemoryFiles = Readonly<Record<string, string | Uint8Array>>;

interface MemorySkill {
  version: string;
  files: Map<string, { bytes: Uint8Array; digest: string }>;
}

/**
 * A source of skills that are held in memory, given as files by path.
 *
 * @example
 * const source = memorySource({ 'tides/SKILL.md': '---\nname: tides\ndescription: Gives tide times.\n---\nSteps.' });
 * const skills = await openSkills(source);
 */
export function memorySource(files: MemoryFiles = {}, { label = 'memory' }: { label?: string } = {}): MemorySource {
  return new MemorySource(files, label);
}

export class MemorySource implements Source {
  readonly label: string;
  #skills: Map<string, MemorySkill>;
  #onChange: (() => void) | undefined;

  constructor(files: MemoryFiles, label: string) {
    this.label = label;
    this.#skills = skillsAmong(files);
  }

  /** Puts these files in place of all the present ones. */
  replace(files: MemoryFiles): void {
    this.#skills = skillsAmong(files);
    this.#onChange?.();
  }

  async scan(): Promise<Scan> {
    const entries = Array.from(this.#skills, ([location, { version, files }]) => {
      const policy = files.get(POLICY_FILE);
      return { location, version, ...(policy && meansManualOnly(policy.bytes) && { manualOnly: true }) };
    });
    return { entries, diagnostics: [] };
  }

  async files({ location }: Entry): Promise<Listing> {
    const files = Array.from(this.#skills.get(location)?.files ?? [], ([path, { bytes, digest }]) => ({
      path,
      size: bytes.length,
      digest: () => digest,
    }));
    checkSkillSize(
      files.length,
      files.reduce((sum, file) => sum + file.size, 0),
    );
    return { files, diagnostics: [] };
  }

  async read({ location }: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    const find = (): { bytes: Uint8Array; digest: string } | undefined => this.#skills.get(location)?.files.get(path);
    const file = find();
    if (!file) throw fileNotFound(path);
    checkFileSize(path, file.bytes.length, options);
    return { bytes: new Uint8Array(file.bytes), isCurrent: () => find()?.digest === file.digest };
  }

  isCurrent({ location, version }: Entry): boolean {
    return this.#skills.get(location)?.version === version;
  }

  watch(onChange: () => void): void {
    this.#onChange = onChange;
    onChange();
  }

  async close(): Promise<void> {
    this.#onChange = undefined;
  }
}

function skillsAmong(files: MemoryFiles): Map<string, MemorySkill> {
  const paths = Object.keys(files).filter((path) => !isExcludedPath(checked(path)));
  const mainNames = new Map<string, string>();
  for (const [folder, name] of paths.map((path) => cut(path, path.lastIndexOf('/') + 1))) {
    if (isMainFile(name)) mainNames.set(folder, mainFileAmong([name, mainNames.get(folder) ?? name])!);
  }

  const contents = new Map<string, Map<string, Uint8Array>>();
  for (const path of paths) {
    const places = [0, ...Array.from(path.matchAll(/\//g), (slash) => slash.index + 1)].map((at) => cut(path, at));
    // A skill at the root does not hide those under `skills/`.
    const searches = mainNames.has('') && path.startsWith('skills/') ? [places, places.slice(1)] : [places];
    for (const searched of searches) {
      const [folder, inSkill] = searched.find(([above]) => mainNames.has(above)) ?? searched.at(-1)!;
      const mainName = mainNames.get(folder) ?? (isLoneFile(inSkill) ? inSkill : undefined);
      if (!mainName) continue;
      const skill = contents.get(folder + mainName) ?? new Map<string, Uint8Array>();
      contents.set(folder + mainName, skill.set(inSkill === mainName ? MAIN_FILE : inSkill, Buffer.from(files[path])));
    }
  }
  return new Map(Array.from(contents, ([location, skill]) => [location, skillOf(skill)]));
}

function skillOf(contents: Map<string, Uint8Array>): MemorySkill {
  const isIgnored = isWithheldAmong(contents);
  const kept = [...contents].filter(
    ([path, bytes]) => path === MAIN_FILE || !(isIgnored(path) || holdsCredentials(path, bytes.length, () => bytes)),
  );
  const files = new Map(kept.map(([path, bytes]) => [path, { bytes, digest: digestOf(bytes) }]));
  return { files, version: digestOf(Array.from(files, ([path, { digest }]) => digest + path).join('\0')) };
}

const cut = (path: string, at: number): [string, string] => [path.slice(0, at), path.slice(at)];

function checked(path: string): string {
  if (!/(^|\/)\.{0,2}(\/|$)/.test(path)) return path;
  throw new SkillwayError('invalid-path', `${JSON.stringify(path)} is not a plain relative path.`);
}
