// The values that `connect` may write for a host beside its server's entry: allowed tools, a wait, and hooks.
import { isDeepStrictEqual } from 'node:util';
import { isMapping } from '../../format/yaml.ts';
import type { HookSettings, Host, McpConfig } from '../../hosts/index.ts';
import { HOOK_DEADLINE_MS, HOOK_TOOL } from '../../skills/hook/answer.ts';
import { type ConfigPath, pathKey } from './config-format.ts';
import type { ConfigText } from './config-text.ts';
import { COMMAND_TIMEOUT_MS, hookCommand, isHookCommand, usesPowerShell, withoutInstallation } from './hook-command.ts';

/** The tools of a skillway server, which only read. */
export const READ_ONLY_TOOLS = ['search_skills', 'load_skill', 'read_resource', 'list_resources'];

/** The place of one value in a host's settings. */
export interface Setting {
  /** Names it in the ledger. */
  id: string;
  file: string;
  format: McpConfig['format'];
  /** Where the value is now, if it is there, and what goes when it is taken out. */
  find(config: ConfigText): { path: ConfigPath; whole?: ConfigPath } | undefined;
  /** Where a new value goes, and in what wrapping. */
  insertion(config: ConfigText, value: unknown): [ConfigPath, unknown];
  /** The value itself shows that `connect` wrote it. Any other value that the ledger lacks was written by a person. */
  isSigned?: boolean;
}

export interface HostSettings {
  /** One for each read-only tool, with the item that allows it. */
  allowed: [Setting, string][];
  waiting?: [Setting, number];
  fileTree?: Setting;
  promptHook?: Setting;
  /** It keeps the hook's copies of remote listings fresh. */
  startHook?: Setting;
}

export function settingsOf({ mcp, hooks, fileTree }: Host, name: string, user = false): HostSettings {
  const { allowList, waiting, format, projectFiles, userFiles } = mcp!.value;
  const fileOf = (files: { projectFile: string; userFile: string }): string =>
    user ? files.userFile : files.projectFile;
  const allowed = READ_ONLY_TOOLS.flatMap((tool): HostSettings['allowed'] => {
    if (!allowList) return [];
    const item = allowList.item.replace('{server}', name).replace('{tool}', tool);
    return [[listItem(fileOf(allowList), allowList.path, item), item]];
  });
  const events = hooks && 'promptEvent' in hooks.value ? hooks.value : undefined;
  return {
    allowed,
    waiting:
      waiting && 'setting' in waiting
        ? [plainValue((user ? userFiles : projectFiles)[0], format, [waiting.setting]), waiting.value]
        : undefined,
    fileTree: fileTree && !user ? plainValue(fileTree.value.projectFile, 'json', fileTree.value.path) : undefined,
    promptHook: events && hook(fileOf(events), events.promptEvent, name),
    startHook: events && hook(fileOf(events), 'SessionStart', name),
  };
}

export function everySetting({ allowed, waiting, fileTree, promptHook, startHook }: HostSettings): Setting[] {
  return [...allowed.map(([setting]) => setting), waiting?.[0], fileTree, promptHook, startHook].filter(
    (each) => !!each,
  );
}

export function commandHook({ timeoutUnit, powerShellFields }: HookSettings, name: string, args: string[]): object {
  const timeout = timeoutUnit === 'seconds' ? COMMAND_TIMEOUT_MS / 1000 : COMMAND_TIMEOUT_MS;
  return { type: 'command', command: hookCommand(name, args), timeout, ...(usesPowerShell && powerShellFields) };
}

/** The host sends the prompt to whichever server has this name, so that server must be on this machine. */
export function toolHook(name: string): object {
  const input = { prompt: '${prompt}', session_id: '${session_id}', server: name };
  return { type: 'mcp_tool', server: name, tool: HOOK_TOOL, input, timeout: HOOK_DEADLINE_MS / 1000 };
}

export function isToolHook(value: unknown): value is Record<string, unknown> {
  return isMapping(value) && value.type === 'mcp_tool' && value.tool === HOOK_TOOL;
}

/** A value as the ledger keeps it. */
export function recordOf(value: unknown): unknown {
  if (!isMapping(value) || typeof value.command !== 'string') return value;
  return { ...value, command: withoutInstallation(value.command) };
}

function plainValue(file: string, format: Setting['format'], path: ConfigPath): Setting {
  return {
    id: pathKey(path),
    file,
    format,
    find: (config) => (config.get(path) === undefined ? undefined : { path }),
    insertion: (_, value) => [path, value],
  };
}

function listItem(file: string, list: ConfigPath, item: string): Setting {
  return {
    id: item,
    file,
    format: 'json',
    find(config) {
      const at = config.list(list).indexOf(item);
      return at < 0 ? undefined : { path: [...list, at] };
    },
    insertion: (config, value) => [[...list, config.list(list).length], value],
  };
}

/** An event has a list of groups, and each group a list of hooks. Ours gets a group of its own. */
function hook(file: string, event: string, name: string): Setting {
  const list = ['hooks', event];
  const isOurs = (value: unknown): boolean =>
    isToolHook(value) ? value.server === name : isMapping(value) && isHookCommand(value.command, name);
  return {
    id: event,
    file,
    format: 'json',
    isSigned: true,
    find(config) {
      for (const [place, group] of config.list(list).entries()) {
        const hooks: unknown[] = isMapping(group) && Array.isArray(group.hooks) ? group.hooks : [];
        const at = hooks.findIndex(isOurs);
        const isAlone = isDeepStrictEqual(group, { hooks: [hooks[at]] });
        if (at >= 0) return { path: [...list, place, 'hooks', at], whole: isAlone ? [...list, place] : undefined };
      }
      return undefined;
    },
    insertion: (config, value) => [[...list, config.list(list).length], { hooks: [value] }],
  };
}
