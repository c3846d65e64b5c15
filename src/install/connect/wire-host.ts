// All that one host gets for one server, and how it is taken back.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { LIBRARY_FOLDER } from '../../catalog/usual-folders.ts';
import { type Host, hosts, type Server, type ServerEntry } from '../../hosts/index.ts';
import type { Disk } from './disk.ts';
import { hookPlugin } from './hook-command.ts';
import { clashOf, kindForUser } from './other-scope.ts';
import { commandHook, everySetting, isToolHook, READ_ONLY_TOOLS, settingsOf, toolHook } from './settings.ts';
import type { Target } from './targets.ts';
import type { Wiring } from './wiring.ts';

export interface WiringPlan {
  name: string;
  user?: boolean;
  server: Server;
  /** Undefined for no hook. `args` follow `skillway hook`; `hasCopies` says that it reads copies of remote listings. */
  hook?: { args: string[]; hasCopies: boolean };
}

/** What one host was given. */
export interface WiredHost {
  id: string;
  /** The tools that it may now call without asking. */
  allowed: string[];
  hook?: 'tool' | 'command' | 'plugin';
  /** What only the user can do. */
  approvals: string[];
}

/** The variables that say where the cache, the model and the usage records are. A server and a hook must agree. */
const PLACE_VARIABLES = ['SKILLWAY_CACHE', 'XDG_CACHE_HOME', 'XDG_STATE_HOME', 'HF_ENDPOINT', 'HF_HUB_OFFLINE'];

/** A file tree costs about 15 tokens for each file or folder. */
const MOST_LIBRARY_FILES_IN_TREE = 50;

export class HostWirer {
  /** What a person should know. */
  readonly notes: string[] = [];
  readonly #wiring: Wiring;
  readonly #disk: Disk;
  readonly #plan: WiringPlan;

  constructor(wiring: Wiring, disk: Disk, plan: WiringPlan) {
    this.#wiring = wiring;
    this.#disk = disk;
    this.#plan = plan;
  }

  wire(targets: readonly Target[]): WiredHost[] {
    // Hosts that share a config share its entry, which is the first one's.
    const ownerOf = (target: Target): Target => targets.find((each) => this.#fileOf(each) === this.#fileOf(target))!;
    const refused = new Set<Target>();
    return targets.flatMap((target) => {
      const owner = ownerOf(target);
      const wired = refused.has(owner) ? undefined : this.#wireOne(target, owner);
      if (!wired) refused.add(target);
      return wired ?? [];
    });
  }

  #wireOne(target: Target, owner: Target): WiredHost | undefined {
    const { host, config } = target;
    const { name, user, server } = this.#plan;
    const clash = clashOf(target, name, 'url' in server ? 'remote' : 'local', user);
    if (clash) {
      this.#wiring.leaveAlone(this.#fileOf(target), host.id, clash);
      return undefined;
    }
    const { allowed, waiting, promptHook } = settingsOf(host, name, user);
    // Remove the hook that calls a tool before the server's name can come to mean a remote server.
    if (promptHook && !this.#hookCallsTool(target) && !this.#wiring.takeSetting(promptHook, isToolHook)) return;
    if (!this.#putEntry(target, owner)) return;

    if (waiting) this.#wiring.putSetting(...waiting);
    const isAllowed = allowed.map(([setting, item]) =>
      this.#allowsInEntry(target) ? this.#wiring.takeSetting(setting) : this.#wiring.putSetting(setting, item),
    );
    this.#spareFileTree(host);
    const hook = this.#putHook(target);
    this.#keepOutOfGit(host);
    const approvals = [
      (!user || config.approvesUserEntries) && config.approval,
      hook && host.hooks?.value.approval,
    ].filter((text) => typeof text === 'string');
    return { id: host.id, allowed: READ_ONLY_TOOLS.filter((_, at) => isAllowed[at]), hook, approvals };
  }

  #fileOf({ files }: Target): string {
    return files.find((each) => this.#disk.exists(each)) ?? files[0];
  }

  #putEntry(target: Target, owner: Target): boolean {
    const file = this.#fileOf(target);
    const isNew = !this.#disk.exists(file);
    if (!this.#wiring.putEntry(file, target.host.id, owner.config, this.#serverFor(owner), this.#extrasFor(owner)))
      return false;
    for (const { name, mcp } of isNew ? hosts : []) {
      const [first, ...rest] = mcp?.value.projectFiles ?? [];
      const hidden = first === file && rest.find((each) => this.#disk.exists(each));
      if (hidden) this.notes.push(`${name} now reads ${file} in place of ${hidden}. Move that file's servers over.`);
    }
    return true;
  }

  #serverFor(target: Target): Server {
    const { server } = this.#plan;
    if ('url' in server) return server;
    const places = target.config.withholdsEnvironment ? PLACE_VARIABLES.filter((name) => process.env[name]) : [];
    const args = [...server.args, ...(this.#hookCallsTool(target) ? ['--hook', target.host.id] : [])];
    return { ...server, args, variables: [...new Set([...server.variables, ...places])] };
  }

  #extrasFor(target: Target): ServerEntry {
    const { waiting, allowList } = target.config;
    const inEntry = this.#allowsInEntry(target) && allowList?.inEntry;
    return {
      ...(waiting && 'entryFields' in waiting && waiting.entryFields),
      ...(inEntry && { [inEntry.allowAll]: true, [inEntry.onlyTools]: READ_ONLY_TOOLS }),
    };
  }

  /** Allowing tools in the entry hides all other tools, so it is done only for our own server, which has no others. */
  #allowsInEntry({ config }: Target): boolean {
    return config.allowList?.inEntry !== undefined && 'command' in this.#plan.server;
  }

  /**
   * Whether the hook may be a tool call. Such a hook sends each prompt to whichever server has the name. So it is used
   * only if no remote server can get that name from a project's config, the user's config or a teammate's commit.
   */
  #hookCallsTool(target: Target): boolean {
    const { name, user, server, hook } = this.#plan;
    const hooks = target.host.hooks?.value;
    if (!hook || user || 'url' in server || !hooks || !('callsTools' in hooks)) return false;
    return kindForUser(target, name) !== 'remote' && !mayChangeByPull(this.#fileOf(target));
  }

  #putHook(target: Target): WiredHost['hook'] {
    const { host } = target;
    const { name, user, hook } = this.#plan;
    const hooks = host.hooks?.value;
    if (!hooks || !hook) {
      takeHooks(this.#wiring, host, name, user);
      return undefined;
    }
    const args = ['--host', host.id, ...hook.args];
    if (!('promptEvent' in hooks)) {
      const text = hookPlugin(name, args, hook.hasCopies);
      return this.#wiring.putFile(pluginPath(host, name, user)!, text) ? 'plugin' : undefined;
    }
    const { promptHook, startHook } = settingsOf(host, name, user);
    const kind = this.#hookCallsTool(target) ? 'tool' : 'command';
    const value = kind === 'tool' ? toolHook(name) : commandHook(hooks, name, args);
    if (!this.#wiring.putSetting(promptHook!, value)) return undefined;
    if (kind === 'command' && hook.hasCopies) this.#wiring.putSetting(startHook!, value);
    else this.#wiring.takeSetting(startHook!);
    return kind;
  }

  #spareFileTree(host: Host): void {
    const { fileTree } = settingsOf(host, this.#plan.name, this.#plan.user);
    if (!fileTree) return;
    if (!hasLargeLibrary()) return void this.#wiring.takeSetting(fileTree);
    this.#wiring.putSetting(fileTree, false);
    if (this.#wiring.connection.settings[fileTree.file]?.[fileTree.id] === undefined) return;
    this.notes.push(
      `The library would fill the file tree that ${host.name} sends in every conversation, so ${fileTree.id} is set to false. If you set it to true, it stays so.`,
    );
  }

  /** The host adds its personal settings file to git's ignore rules only if it creates the file itself. */
  #keepOutOfGit(host: Host): void {
    const file = !this.#plan.user && personalFile(host);
    if (!file) return;
    const rules = ignoreFileFor(file);
    if (!this.#wiring.hasWritten(rules)) {
      if (gitSaysYes('check-ignore', '--no-index', file)) return;
      if (this.#disk.exists(rules)) return void this.notes.push(`Have git ignore ${file}: it is for this machine.`);
    }
    this.#wiring.putFile(rules, `/${posix.basename(file)}\n/.gitignore\n`);
  }
}

/**
 * Removes everything that the host was given, except for the pointer skill. If its entry must stay, so does the rest.
 */
export function unwireHost(wiring: Wiring, { host, config, files }: Target, name: string, user = false): void {
  const ours = files.filter((file) => wiring.connection.entries[file]?.hosts.includes(host.id));
  if (!ours.map((file) => wiring.takeEntry(file, host.id, config)).every(Boolean)) return;
  for (const setting of everySetting(settingsOf(host, name, user))) wiring.takeSetting(setting);
  const file = personalFile(host);
  for (const path of [pluginPath(host, name, user), file && ignoreFileFor(file)]) if (path) wiring.takeFile(path);
}

function takeHooks(wiring: Wiring, host: Host, name: string, user?: boolean): void {
  const { promptHook, startHook } = settingsOf(host, name, user);
  for (const setting of [promptHook, startHook]) if (setting) wiring.takeSetting(setting);
  const plugin = pluginPath(host, name, user);
  if (plugin) wiring.takeFile(plugin);
}

function pluginPath({ hooks }: Host, name: string, user = false): string | undefined {
  if (!hooks || 'promptEvent' in hooks.value) return undefined;
  return `${user ? hooks.value.userFolder : hooks.value.projectFolder}/${name}-skills.js`;
}

function personalFile({ hooks }: Host): string | undefined {
  return hooks && 'isPersonal' in hooks.value ? hooks.value.projectFile : undefined;
}

function hasLargeLibrary(): boolean {
  const folders = existsSync(LIBRARY_FOLDER) ? [LIBRARY_FOLDER] : [];
  let seen = 0;
  for (const folder of folders) {
    const children = readdirSync(folder, { withFileTypes: true });
    if ((seen += children.length) > MOST_LIBRARY_FILES_IN_TREE) return true;
    folders.push(...children.filter((child) => child.isDirectory()).map(({ name }) => posix.join(folder, name)));
  }
  return false;
}

const ignoreFileFor = (file: string): string => posix.join(posix.dirname(file), '.gitignore');

/** Whether git tracks the file, or a teammate may yet commit one in its place. */
function mayChangeByPull(file: string): boolean {
  if (gitSaysYes('ls-files', '--error-unmatch', file)) return true;
  return gitSaysYes('config', '--local', '--get-regexp', '^remote\\.') && !gitSaysYes('check-ignore', file);
}

/**
 * False also if there is no git or no repository. `core.fsmonitor` is off, so that a repository's config cannot start a
 * program.
 */
const gitSaysYes = (...args: string[]): boolean =>
  spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], { stdio: 'ignore' }).status === 0;
