import { mkdirSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, delimiter, join, resolve } from 'node:path';
import { cacheFolder } from '../../catalog/cache-folder.ts';
import { isCredentialName } from '../../catalog/credentials.ts';
import { isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import { packageFile } from '../../disk/package-file.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { expandHome } from '../../hosts/index.ts';
import { limits, LONGEST_TIMER_MS } from '../../limits.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import type { ToolOptions } from '../../skills/agent-tool-types.ts';
import { agentTools } from '../../skills/agent-tools.ts';
import type { SkillView } from '../../skills/api.ts';
import { type ChangedFile, changesBetween, stampFiles } from './changes.ts';
import { PATTERN_CHARACTERS } from './confinement.ts';
import { launcher } from './launcher.ts';
import { hiddenFolders, homeFolders, programFolders, programPaths, realPaths } from './outside.ts';
import { isInSettings } from './protected-paths.ts';
import { type CommandResult, Sandbox } from './sandbox.ts';
import { SkillFolders } from './skill-folders.ts';
import { type CommandRunner, type CommandTools, commandTools, type WorkspaceTools } from './tools.ts';

export interface WorkspaceOptions {
  /** Hosts that commands may reach, such as `example.com`, `*.github.com` or `127.0.0.1:8080`. Default: none. */
  allowNet?: readonly string[];
  /** How long one command may run. Default: 120,000. */
  timeoutMs?: number;
}

/** A folder in which commands run, confined by the operating system. */
export interface Workspace extends CommandRunner {
  /** `run_command` as an AI SDK tool. With `skills`, also their tools, and a skill that is loaded becomes readable. */
  tools(): CommandTools;
  tools(skills: SkillView, options?: ToolOptions): WorkspaceTools;
  /** Lets commands read a skill, and gives the folder in which they find it. */
  folderOf(skill: Skill, skills: SkillView): Promise<string>;
  /** The files that differ since the last call, or else since the workspace was opened. */
  changes(): Promise<ChangedFile[]>;
  /** Ends the running command, and removes the temporary folder. */
  close(): Promise<void>;
}

/**
 * Opens a folder in which a model can run commands in a sandbox, and creates it if it is missing.
 * Throws `bad-workspace`, or `sandbox-unavailable` with a hint on what to install.
 *
 * @example
 * const workspace = await openWorkspace('./report');
 * await new SkillRunner({ llm, skills, workspace }).run('Draw a bar chart of sales.csv');
 * await workspace.close();
 */
export async function openWorkspace(path: string, options: WorkspaceOptions = {}): Promise<Workspace> {
  const { allowNet = [], timeoutMs = limits.commandMs } = options;
  if (!(timeoutMs > 0)) throw new SkillwayError('invalid-timeout', "A command's time limit must be a number above 0.");
  if (process.platform === 'win32')
    throw new SkillwayError('sandbox-unavailable', 'A workspace needs Linux or macOS.', { hint: 'Use WSL 2.' });
  const ownCode = ownFolders();
  const folder = workspaceFolder(path);
  let stamps = await stampFiles(folder, limits.workspaceFiles);

  const programs = programFolders();
  const [inside, outside] = [true, false].map((is) => programs.filter((each) => isWithin(folder, each) === is));
  const { privateFolder, temporary, given } = makePrivateFolder();
  const [hidden, readable] = [hiddenFolders(), programPaths(programs)];
  const sandbox = new Sandbox(folder, privateFolder, allowNet, outside.join(delimiter));
  const skillFolders = new SkillFolders(folder, given);
  const script = join(given, 'command.sh');
  const launch = launcher({ script, temporary, path: programs.join(delimiter), allowNet });
  let queue: Promise<unknown> = Promise.resolve();
  let isClosed = false;

  async function runNow(command: string, limitMs: number, signal?: AbortSignal): Promise<CommandResult> {
    if (isClosed) throw new SkillwayError('workspace-closed', 'The workspace is closed.');
    const skills = await skillFolders.paths();
    await writeFile(script, command);
    const confinement = {
      writable: [folder, temporary],
      readOnly: [...ownCode, ...inside, ...skills.folders].filter((each) => isWithin(folder, each)),
      hidden: [...hidden, ...skills.hidden],
      readable: [...readable, ...skills.folders, given],
    };
    return sandbox.run({ command: launch, confinement, timeoutMs: Math.min(limitMs, LONGEST_TIMER_MS) }, signal);
  }

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  const workspace: Workspace = {
    folder,
    run: (command, { signal } = {}) => inTurn(() => runNow(command, timeoutMs, signal)),
    tools: (skills?: SkillView, toolOptions?: ToolOptions) =>
      ({
        ...(skills && agentTools(skills, toolOptions, (skill) => workspace.folderOf(skill, skills))),
        ...commandTools(workspace, allowNet, timeoutMs),
      }) as WorkspaceTools,
    folderOf: (skill, skills) => skillFolders.add(skill, skills),
    changes: () => inTurn(async () => changesBetween(stamps, (stamps = await stampFiles(folder)))),
    async close() {
      isClosed = true;
      await sandbox.close();
      await queue;
    },
  };
  // The only way to tell whether this system allows a sandbox is to run a command.
  await runNow('', limits.commandMs).catch(async (error: unknown) => {
    await workspace.close();
    throw error;
  });
  return workspace;
}

function workspaceFolder(path: string): string {
  const refuse = (why: string) =>
    new SkillwayError('bad-workspace', `"${path}" cannot be the workspace: ${why}.`, {
      hint: 'Choose a folder that holds only the files to work on.',
    });
  if (!path.trim()) throw refuse('it names no folder');
  let folder = resolve(expandHome(path));
  let names: string[];
  try {
    mkdirSync(folder, { recursive: true });
    folder = realpathSync(folder);
    names = readdirSync(folder);
  } catch (error) {
    throw refuse((error as NodeJS.ErrnoException).code === 'EEXIST' ? 'it is a file' : explain(error));
  }
  if (homeFolders().some((home) => isWithin(folder, home))) throw refuse('it holds the home folder');
  if (names.some(isMainFile)) throw refuse('it is a skill, and skills are read-only');
  if (isInSettings(folder) || isCredentialName(basename(folder), 'folder') || hiddenFolders().includes(folder))
    throw refuse('it holds settings or credentials');
  if (folder.search(PATTERN_CHARACTERS) >= 0) throw refuse('the sandbox takes no path with *, ?, [ or ] in it');
  return folder;
}

/** skillway's own folders. It loads code lazily, outside the sandbox, and may be installed in the workspace. */
function ownFolders(): string[] {
  const root = packageFile('.', 'A workspace');
  const modules = [...upwardsFrom(root)].map((folder) => join(folder, 'node_modules'));
  return realPaths([join(root, 'dist'), join(root, 'package.json'), ...modules]);
}

/** It is in the cache, which commands cannot see, so that workspaces are hidden from each other. */
function makePrivateFolder() {
  mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
  const privateFolder = mkdtempSync(join(realpathSync(cacheFolder()), 'workspace-'));
  const [temporary, given] = ['tmp', 'given'].map((name) => join(privateFolder, name));
  for (const folder of [temporary, given]) mkdirSync(folder);
  return { privateFolder, temporary, given };
}
