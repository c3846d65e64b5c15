// What commands may not change or read inside the workspace.
import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { holdsCredentials, isCredentialName } from '../../catalog/credentials.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { projectFolders } from '../../catalog/usual-folders.ts';
import { hostDotFolders, hosts } from '../../hosts/index.ts';
import { Pace } from '../../pace.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { isGenerated } from './changes.ts';
import { realPaths } from './outside.ts';

/** What git and the hosts act on later, outside any sandbox. No command can create one at the workspace's top. */
const SETTINGS = new Set([
  '.git',
  ...hostDotFolders,
  ...hosts
    .flatMap(({ signs, mcp }) => [...signs.paths, ...(mcp?.value.projectFiles ?? [])])
    .filter((path) => !path.startsWith('~/'))
    .map((path) => path.split('/')[0]),
]);
/** More of the kind, protected where they exist. */
const OTHER_SETTINGS = /^(\.(\w+-plugin|husky|githooks|gitmodules|idea|devcontainer)|skillway-lock\.json)$/i;

/** Each protected path costs a mount, so a folder with more skills than this is protected whole. */
const MANY_SKILLS = 50;
/** A folder's time is too coarse to show a second change that comes sooner. */
const SETTLED_MS = 2000;

export const isSettingsName = (name: string): boolean => SETTINGS.has(name.toLowerCase()) || OTHER_SETTINGS.test(name);

interface Found {
  readOnly: string[];
  hidden: string[];
}

interface FolderFindings extends Found {
  changedAt: number;
  subfolders: string[];
  links: string[];
  isSkill: boolean;
}

export class ProtectedPaths {
  readonly #root: string;
  /** A folder is listed again only when it has changed. */
  readonly #folders = new Map<string, FolderFindings>();
  readonly #verdicts = new Map<string, { changedAt: number; isCredential: boolean }>();
  #skills: string[] | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** `more` are read-only too. Skills are found once, so that commands can go on working on one that they made. */
  async find(more: readonly string[]): Promise<Found> {
    const found: Found = { readOnly: [...more], hidden: [] };
    const skills: string[] = [];
    const allLinks: string[] = [];
    const pace = new Pace();
    const folders = [this.#root];
    for (const folder of folders) {
      const { readOnly, hidden, subfolders, links, isSkill } = this.#inspect(folder);
      for (const link of links) allLinks.push(link);
      found.readOnly.push(...readOnly);
      found.hidden.push(...hidden);
      for (const subfolder of subfolders) folders.push(subfolder);
      if (isSkill) skills.push(folder);
      if (pace.due) await pace.rest();
    }
    this.#skills ??= this.#grouped(skills);
    const all = new Set([...found.readOnly, ...this.#skills, ...this.#reserved()]);
    all.delete(this.#root);
    const isOutermost = (path: string) => ![...upwardsFrom(dirname(path))].some((above) => all.has(above));
    // A hook or a setting is often a link to a file elsewhere in the project.
    for (const target of realPaths(allLinks.filter((link) => !isOutermost(link))))
      if (target !== this.#root && isWithin(this.#root, target)) all.add(target);
    return { readOnly: [...all].filter(isOutermost), hidden: found.hidden };
  }

  /** The sandbox puts a placeholder at a missing path. A path below it makes that an empty folder, and not a device. */
  #reserved(): string[] {
    const skillFolders = projectFolders().filter((path) => existsSync(join(this.#root, posix.dirname(path))));
    return [...SETTINGS, ...skillFolders]
      .map((name) => join(this.#root, name))
      .map((path) => (lstatSync(path, { throwIfNoEntry: false }) ? path : join(path, 'reserved')));
  }

  #grouped(skills: string[]): string[] {
    const counts = new Map<string, number>();
    for (const skill of skills) counts.set(dirname(skill), (counts.get(dirname(skill)) ?? 0) + 1);
    const isCrowded = (folder: string) => folder !== this.#root && counts.get(folder)! > MANY_SKILLS;
    return skills.map((skill) => (isCrowded(dirname(skill)) ? dirname(skill) : skill));
  }

  #inspect(folder: string): FolderFindings {
    const found: FolderFindings = {
      changedAt: NaN,
      readOnly: [],
      hidden: [],
      subfolders: [],
      links: [],
      isSkill: false,
    };
    try {
      const changedAt = lstatSync(folder).ctimeMs;
      const known = this.#folders.get(folder);
      if (known?.changedAt === changedAt) return known;
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        if (this.#isCredential(path, entry)) found.hidden.push(path);
        else if (entry.isDirectory() && !isGenerated(entry.name)) found.subfolders.push(path);
        else if (entry.name === '.git' && existsSync(join(path, 'hooks'))) found.subfolders.push(join(path, 'hooks'));
        if (entry.isSymbolicLink()) found.links.push(path);
        if (isSettingsName(entry.name)) found.readOnly.push(path);
        found.isSkill ||= isMainFile(entry.name);
      }
      if (Date.now() - changedAt > SETTLED_MS) this.#folders.set(folder, { ...found, changedAt });
      return found;
    } catch {
      // A command could make it readable again, and nothing is known of what it holds.
      return { ...found, hidden: [folder], subfolders: [] };
    }
  }

  #isCredential(path: string, entry: Dirent): boolean {
    if (isCredentialName(entry.name, entry.isDirectory() ? 'folder' : 'file', basename(dirname(path)))) return true;
    const stats = entry.isFile() && lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return false;
    let verdict = this.#verdicts.get(path);
    if (verdict?.changedAt !== stats.ctimeMs) {
      const isCredential = holdsCredentials(entry.name, stats.size, () => readOrEmpty(path));
      this.#verdicts.set(path, (verdict = { changedAt: stats.ctimeMs, isCredential }));
    }
    return verdict.isCredential;
  }
}

function readOrEmpty(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch {
    return new Uint8Array();
  }
}
