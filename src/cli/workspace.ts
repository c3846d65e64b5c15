import { constants } from 'node:os';
import { type Command, Option } from 'commander';
import type { ChangedFile, Workspace } from '../agent/index.ts';
import { SkillwayError } from '../errors.ts';
import { count, nearPath, oneLine, say } from './output.ts';

interface WorkspaceFlags {
  workspace?: string;
  allowNet?: string[];
  commandTimeout?: string;
}

const MOST_SHOWN = 50;

/** None of these has a variable: what a model may run is decided for each call. */
export function withWorkspace(command: Command): Command {
  const addHosts = (value: string, earlier: string[] = []) => [...earlier, ...value.split(',')];
  return command
    .option('--workspace <dir>', 'let the model run commands in this folder, in a sandbox')
    .addOption(new Option('--allow-net <host>', 'a host that those commands may reach; repeatable').argParser(addHosts))
    .option('--command-timeout <seconds>', 'how long one command may run (default: 120)');
}

/** Runs `use` with the workspace that the flags name, if any. With one, `signal` aborts at Ctrl-C. */
export async function useWorkspace(
  { workspace: folder, allowNet, commandTimeout }: WorkspaceFlags,
  use: (workspace?: Workspace, signal?: AbortSignal) => Promise<void>,
): Promise<void> {
  if (folder === undefined) {
    if (!allowNet && !commandTimeout) return use();
    throw new SkillwayError('bad-setting', `${allowNet ? '--allow-net' : '--command-timeout'} needs --workspace.`);
  }
  const { openWorkspace } = await import('../agent/workspace/workspace.ts');
  const timeoutMs = commandTimeout === undefined ? undefined : Number(commandTimeout) * 1000;
  const workspace = await openWorkspace(folder, { allowNet, timeoutMs });
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.once('SIGINT', interrupt);
  try {
    await use(workspace, interrupted.signal);
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
    say('Stopped.');
  } finally {
    if (interrupted.signal.aborted) process.exitCode = 128 + constants.signals.SIGINT;
    process.off('SIGINT', interrupt);
    await workspace.close();
  }
}

export function showChanges({ folder }: Workspace, changes: ChangedFile[]): void {
  if (changes.length === 0) return say(`No file changed in ${nearPath(folder)}`);
  say(`${count(changes.length, 'file')} changed in ${nearPath(folder)}`);
  for (const { change, path } of changes.slice(0, MOST_SHOWN)) say(`  ${change.padEnd(7)}  ${oneLine(path)}`);
  if (changes.length > MOST_SHOWN) say(`  and ${changes.length - MOST_SHOWN} more, which --json lists`);
}
