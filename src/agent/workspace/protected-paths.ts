// What commands may not change or read inside the workspace.
import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { holdsCredentials, isCredentialName } from '../../catalog/credentials.ts';
import { isLoneFile, isMainFile } from '../../catalog/layout.ts';
import { projectFolders } from '../../catalog/usual-folders.ts';
import { hostDotFolders, hosts } from '../../hosts/index.ts';
import { Pace } from '../../pace.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { isGenerated, statOf } from './changes.ts';
import { realPaths } from './outside.ts';
import { keepLinks, setAside, unlock } from './undo.ts';

/** Settings that git and the hosts act on later, outside any sandbox. */
const SETTINGS = new Set([
  '.git',
  ...hostDotFolders,
  ...hosts
    .flatMap(({ signs, mcp }) => [...signs.paths, ...(mcp?.value.projectFiles ?? [])])
    .filter((path) => !path.startsWith('~/'))
    .map((path) => path.split('/')[0]),
]);
/** More settings, which are too rare to be worth a placeholder. */
const OTHER_SETTINGS = /^(\.(\w+-plugin|husky|githooks|gitmodules|idea|devcontainer)|skillway-lock\.json)$/i;

const PLACEHOLDER = 'reserved';
/** Each protected path costs a mount, so a folder with more skills than this is protected whole. */
const MANY_SKILLS = 50;
/** A folder's modification time is too coarse to show a second change within this time. */
const SETTLED_MS = 2000;

const isSettingsName = (name: string): boolean => SETTINGS.has(name.toLowerCase()) || OTHER_SETTINGS.test(name);

/** Hosts keep ordinary projects beside their settings too, as in `.claude/worktrees`. */
export function isInSettings(folder: string): boolean {
  const holdsCode = (path: string) =>
    /^(skills?|library|plugins?|hooks)$/i.test(basename(path)) && isSettingsName(basename(dirname(path)));
  return (
    isSettingsName(basename(folder)) ||
    [...upwardsFrom(folder)].some((path) => basename(path) === '.git' || holdsCode(path))
  );
}

interface Found {
  readOnly: string[];
  hidden: string[];
}

interface Protection extends Found {
  /** Call it when the command has ended. It gives the new paths of the settings that it had to set aside. */
  undo: () => Promise<string[]>;
}

interface FolderFindings extends Found {
  changedAt: number;
  subfolders: string[];
  links: string[];
  /** The folder itself if it is a skill, and the single-file skills in it. */
  skills: string[];
}

export class ProtectedPaths {
  readonly #root: string;
  /** A folder is listed again only when it has changed. */
  readonly #folders = new Map<string, FolderFindings>();
  readonly #verdicts = new Map<string, { changedAt: number; isCredential: boolean }>();
  /**
   * The skills and folders that existed at first. Commands may go on changing a skill or a project that they created.
   */
  #original: { skills: string[]; folders: Set<string> } | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** The files and folders that hold credentials. */
  async hidden(): Promise<string[]> {
    return (await this.#walk()).hidden;
  }

  /** What the next command must leave alone. `more` are read-only too. */
  async forCommand(more: readonly string[]): Promise<Protection> {
    const found = await this.#walk();
    const original = (this.#original ??= { skills: this.#grouped(found.skills), folders: new Set(found.folders) });
    const all = new Set([...more, ...found.settings, ...original.skills, ...this.#placeholders()]);
    all.delete(this.#root);
    const isOutermost = (path: string) => ![...upwardsFrom(dirname(path))].some((above) => all.has(above));
    // A hook or a setting is often a link to a file elsewhere in the project.
    for (const target of realPaths(found.links.filter((link) => !isOutermost(link))))
      if (target !== this.#root && isWithin(this.#root, target)) all.add(target);
    const readOnly = [...all].filter(isOutermost);

    const { mode } = lstatSync(this.#root);
    const restoreLinks = keepLinks(readOnly);
    const wasProtected = (path: string) => all.has(path) || all.has(join(path, PLACEHOLDER)) || !isOutermost(path);
    const undo = async () => {
      if (lstatSync(this.#root).mode !== mode) unlock(this.#root);
      const replaced = restoreLinks();
      const { settings } = await this.#walk();
      const created = settings.filter((path) => original.folders.has(dirname(path)) && !wasProtected(path));
      return [...replaced, ...created.map(setAside)];
    };
    return { readOnly, hidden: found.hidden, undo };
  }

  async #walk() {
    const pace = new Pace();
    const folders = [this.#root];
    const findings: FolderFindings[] = [];
    for (const folder of folders) {
      findings.push(this.#inspect(folder));
      for (const subfolder of findings.at(-1)!.subfolders) folders.push(subfolder);
      if (pace.due) await pace.rest();
    }
    const skillFolders = projectFolders().map((path) => join(this.#root, path));
    const named = findings.flatMap(({ readOnly }) => readOnly);
    const gitConfigs = named
      .filter((path) => basename(path) === '.git')
      .map((path) => join(path, 'config'))
      .filter((path) => statOf(path)?.isFile());
    const hooks = gitConfigs.flatMap(hooksFolderIn).filter((path) => isWithin(this.#root, path));
    return {
      folders,
      settings: [...new Set([...named, ...[...skillFolders, ...hooks].filter(statOf)])],
      skills: findings.flatMap(({ skills }) => skills),
      links: findings.flatMap(({ links }) => links),
      hidden: [
        ...findings.flatMap(({ hidden }) => hidden),
        // A remote's URL can hold a token.
        ...gitConfigs.filter((path) => this.#holdsCredentials(path, '.gitconfig')),
      ],
    };
  }

  /**
   * The sandbox fills a missing path with a placeholder, which is an empty folder if the path goes on below it.
   * Only hidden names get one: `opencode.json` would turn up in `ls` and `*.json`.
   */
  #placeholders(): string[] {
    return [...SETTINGS]
      .filter((name) => name.startsWith('.') && !statOf(join(this.#root, name)))
      .map((name) => join(this.#root, name, PLACEHOLDER));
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
      skills: [],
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
        if (isMainFile(entry.name)) found.skills.push(folder);
        else if (isLoneFile(entry.name)) found.skills.push(path);
      }
      if (Date.now() - changedAt > SETTLED_MS) this.#folders.set(folder, { ...found, changedAt });
      return found;
    } catch {
      // A command could make the folder readable again, and nothing is known of what it holds.
      return { ...found, hidden: [folder], subfolders: [] };
    }
  }

  #isCredential(path: string, entry: Dirent): boolean {
    if (isCredentialName(entry.name, entry.isDirectory() ? 'folder' : 'file', basename(dirname(path)))) return true;
    return entry.isFile() && this.#holdsCredentials(path, entry.name);
  }

  #holdsCredentials(path: string, name: string): boolean {
    const stats = statOf(path);
    if (!stats) return false;
    let verdict = this.#verdicts.get(path);
    if (verdict?.changedAt !== stats.ctimeMs) {
      const isCredential = holdsCredentials(name, stats.size, () => readOrEmpty(path));
      this.#verdicts.set(path, (verdict = { changedAt: stats.ctimeMs, isCredential }));
    }
    return verdict.isCredential;
  }
}

/** A repository's `core.hooksPath`. */
function hooksFolderIn(config: string): string[] {
  const path = /^[ \t]*hooksPath[ \t]*=[ \t]*"?([^"#;\r\n]+)/im.exec(Buffer.from(readOrEmpty(config)).toString())?.[1];
  return path ? [resolve(config, '../..', path.trim())] : [];
}

function readOrEmpty(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch {
    return new Uint8Array();
  }
}
