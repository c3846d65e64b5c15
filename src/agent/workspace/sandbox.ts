import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { packageFile } from '../../disk/package-file.ts';
import type { ErrorCode } from '../../error-codes.ts';
import { SkillwayError } from '../../errors.ts';
import type { Confinement } from './confinement.ts';

export interface CommandResult {
  /** What it wrote to stdout and stderr, in order. The middle of a long output is left out. */
  output: string;
  /** Absent when it was stopped. */
  exitCode?: number;
  /** A sentence that names the limit at which it was stopped. */
  stopped?: string;
}

export interface SandboxRequest {
  command: string;
  /** The settings, skills and credentials in the workspace are added to it. */
  confinement: Confinement;
  timeoutMs: number;
}

export type SandboxReply = { result: CommandResult } | { error: string; code?: ErrorCode };

const INSTALL_HINT =
  process.platform === 'darwin'
    ? 'Install ripgrep (brew install ripgrep).'
    : 'It needs bubblewrap, socat and ripgrep (sudo apt-get install bubblewrap socat ripgrep), and user namespaces, ' +
      'which Ubuntu 24.04 and most containers restrict.';

const sandboxProgram = (): string => packageFile('dist/agent/workspace/sandbox-process.js', 'A workspace');

/** The process that confines a workspace's commands, one at a time. It removes `privateFolder` when it ends. */
export class Sandbox {
  readonly #process: ChildProcess;
  readonly #ended: Promise<unknown>;

  /** `path` holds the folders of the programs that run outside the sandbox, so no command may write in them. */
  constructor(workspace: string, privateFolder: string, allowNet: readonly string[], path: string) {
    const passed = Object.entries(process.env).filter(([name]) => /^(HOME|TMPDIR|(https?|no)_proxy)$/i.test(name));
    this.#process = fork(sandboxProgram(), [workspace, privateFolder, ...allowNet], {
      cwd: privateFolder,
      env: { ...Object.fromEntries(passed), PATH: path },
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // A terminal's Ctrl-C is for the program, which cancels the command.
      detached: true,
    });
    this.#ended = once(this.#process, 'exit').catch(() => {});
    this.#keepProgramAlive(false);
  }

  async run(job: SandboxRequest, signal?: AbortSignal): Promise<CommandResult> {
    signal?.throwIfAborted();
    const cancel = () => this.#process.send('cancel', () => {});
    signal?.addEventListener('abort', cancel);
    this.#keepProgramAlive(true);
    try {
      this.#process.send(job, () => {});
      const reply = await this.#nextReply();
      signal?.throwIfAborted();
      if ('result' in reply) return reply.result;
      if (reply.code) throw new SkillwayError(reply.code, reply.error);
      throw new SkillwayError('sandbox-unavailable', `The sandbox cannot start, so nothing was run: ${reply.error}.`, {
        hint: INSTALL_HINT,
      });
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.#keepProgramAlive(false);
    }
  }

  /** Ends the running command, if there is one. */
  async close(): Promise<void> {
    const stay = setInterval(() => {}, 60_000);
    if (this.#process.connected) this.#process.disconnect();
    await this.#ended;
    clearInterval(stay);
  }

  #nextReply(): Promise<SandboxReply> {
    return new Promise((resolve) => {
      const ended = () => resolve({ code: 'workspace-closed', error: "The workspace's sandbox has ended." });
      if (!this.#process.connected) return ended();
      this.#process.once('disconnect', ended).once('message', (reply: SandboxReply) => {
        this.#process.off('disconnect', ended);
        resolve(reply);
      });
    });
  }

  /** An idle workspace that was never closed must not keep its program from ending. */
  #keepProgramAlive(isBusy: boolean): void {
    for (const handle of [this.#process, this.#process.channel]) handle?.[isBusy ? 'ref' : 'unref']?.();
  }
}
