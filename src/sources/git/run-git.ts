import { spawn, spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import { withoutCredentials } from './spec.ts';

/** Git sets these variables when it runs us from a hook. They would point our git at the user's own repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|PREFIX)$/;

/** The user's settings decide how a remote is reached, but not what is written or run. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.longpaths=true',
  'submodule.recurse=false',
  'gc.autoDetach=false',
  'maintenance.autoDetach=false',
  'fetch.unpackLimit=1',
];

export interface RunGitOptions {
  /** Milliseconds for which git may be silent. */
  timeout: number;
  signal?: AbortSignal;
  input?: string;
  env?: Record<string, string>;
}

function gitEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** The answer to a quick question about the working tree at `folder`. Nothing, if git is missing or refuses. */
export function askGit(folder: string, args: readonly string[]): string | undefined {
  const { status, stdout } = spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], {
    env: { ...gitEnvironment(), GIT_NO_LAZY_FETCH: '1' },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    maxBuffer: limits.gitListingBytes,
    timeout: 10_000,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}

/** Runs the user's git, without a shell. Fails with `git-failed` and git's own words. */
export function runGit(args: readonly string[], { timeout, signal, input, env: own }: RunGitOptions): Promise<string> {
  const env: NodeJS.ProcessEnv = { ...gitEnvironment(), ...own };
  if (!process.stdin.isTTY) env.GIT_TERMINAL_PROMPT = '0';
  // Git's HTTP helper outlives a git that is stopped, so it must give up by itself.
  const stall = ['http.lowSpeedLimit=1', `http.lowSpeedTime=${Math.ceil(timeout / 1000) + 1}`];
  const settings = [...SETTINGS, ...stall].flatMap((setting) => ['-c', setting]);

  return new Promise((resolve, reject) => {
    const git = spawn('git', [...settings, ...args], {
      env,
      signal,
      windowsHide: true,
    });
    // A git that fails stops reading, and says why itself.
    git.stdin.on('error', () => {}).end(input);
    const output: Buffer[] = [];
    let [size, messages] = [0, ''];
    const stop = (error: unknown): void => {
      clearTimeout(silence);
      git.kill();
      git.stdout.destroy();
      git.stderr.destroy();
      reject(error);
    };
    const silence = setTimeout(
      () => stop(new SkillwayError('timeout', 'The repository did not answer in time.')),
      timeout,
    );
    git.stdout.on('data', (chunk: Buffer) => {
      silence.refresh();
      output.push(chunk);
      if ((size += chunk.length) <= limits.gitListingBytes) return;
      stop(
        new SkillwayError(
          'source-too-large',
          `Its list of files is over the limit of ${formatBytes(limits.gitListingBytes)}.`,
        ),
      );
    });
    git.stderr.setEncoding('utf8').on('data', (text: string) => {
      silence.refresh();
      messages = (messages + text).slice(-8192);
    });
    git.on('error', (error: NodeJS.ErrnoException) => {
      const missing = new SkillwayError('git-missing', 'A git source needs git, which is not on the PATH.');
      stop(signal?.aborted ? signal.reason : error.code === 'ENOENT' ? missing : error);
    });
    git.on('close', (status) => {
      clearTimeout(silence);
      if (status === 0) resolve(Buffer.concat(output).toString());
      else reject(new SkillwayError(status === null ? 'git-killed' : 'git-failed', reasonIn(messages)));
    });
  });
}

function reasonIn(messages: string): string {
  const lines = messages
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !/\d%|, done\.|^hint:|^remote: Total|filtering not recognized/.test(line));
  return withoutCredentials(lines.slice(-6).join(' ')).replace(/\p{Cc}/gu, '') || 'git was stopped.';
}
