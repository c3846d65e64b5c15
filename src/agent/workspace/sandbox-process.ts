// Runs one workspace's commands under @anthropic-ai/sandbox-runtime. It has a process of its own because that library
// keeps one network policy for a whole process, takes over SIGINT, and searches the current folder at each command.
// This process outlives a killed parent, so it also undoes forbidden changes after a command.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { NetworkConfigSchema, SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { explain, SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import { type Confinement, filesystemRules, lockStandIns } from './confinement.ts';
import { Output } from './output.ts';
import { ProtectedPaths } from './protected-paths.ts';
import type { CommandResult, SandboxRequest, SandboxReply } from './sandbox.ts';

const [workspace, privateFolder, ...allowedDomains] = process.argv.slice(2);
/** The library's helper programs, which the build puts here. They run inside the sandbox. */
const helpers = join(import.meta.dirname, 'vendor');
const protectedPaths = new ProtectedPaths(workspace);
const ready = start();
let running: Promise<unknown> = ready.catch(() => {});
/** Aborted with a sentence that says why. */
let stopper = new AbortController();
const stop = (why: string): void => stopper.abort(why);

process.on('message', (message: SandboxRequest | 'cancel') => {
  if (message === 'cancel') return stop('The command was cancelled.');
  running = run(message).then(
    (result) => reply({ result }),
    (error: unknown) => reply({ error: explain(error), code: SkillwayError.is(error) ? error.code : undefined }),
  );
});
// The parent has closed the workspace, or has died.
process.once('disconnect', () => void shutDown());
process.once('SIGTERM', () => void shutDown());

function reply(message: SandboxReply): void {
  process.send!(message, () => {});
}

async function start(): Promise<void> {
  const network = { allowedDomains, deniedDomains: [] };
  const bad = allowedDomains.find((host) => !NetworkConfigSchema.shape.allowedDomains.safeParse([host]).success);
  if (bad !== undefined) {
    throw new SkillwayError('bad-setting', `${JSON.stringify(bad)} is not a host name.`, {
      hint: 'Give a name such as example.com, *.github.com or 127.0.0.1:8080.',
    });
  }
  // The library's only warning is that commands could reach Unix sockets, such as Docker's.
  const { errors, warnings } = await SandboxManager.checkDependenciesAsync();
  if (errors.length + warnings.length > 0) throw new Error([...errors, ...warnings].join('; '));
  await SandboxManager.initialize({ network, filesystem: { denyRead: [], allowWrite: [], denyWrite: [] } });
}

async function run({ command, confinement: given, timeoutMs }: SandboxRequest): Promise<CommandResult> {
  stopper = new AbortController();
  await ready;
  const { readOnly, hidden, undo } = await protectedPaths.forCommand(given.readOnly);
  const readable = [...given.readable, helpers, SandboxManager.getLinuxHttpSocketPath() ?? []].flat();
  const confinement = { writable: given.writable, readOnly, hidden: [...given.hidden, ...hidden], readable };
  const result = await runConfined(command, confinement, timeoutMs);
  const notes = (await undo()).map(
    (path) =>
      `\nCommands may not create settings or skill folders, so one was renamed to ${relative(workspace, path)}.`,
  );
  if (notes.length === 0) return result;
  return {
    ...result,
    output: (result.output + notes.join('')).trimStart(),
    ...(result.exitCode === 0 && { exitCode: 1 }),
  };
}

async function runConfined(command: string, confinement: Confinement, timeoutMs: number): Promise<CommandResult> {
  const { signal } = stopper;
  // The first byte shows that the sandbox is up. If the run was stopped during start-up, that write fails and the
  // command does not run.
  const line = `${lockStandIns(confinement)}; printf '\\0' && ${command}`;
  const wrapped = await SandboxManager.wrapWithSandbox(line, 'bash', { filesystem: filesystemRules(confinement) });
  let kill = (): void => {};
  signal.addEventListener('abort', () => kill());
  const timer = setTimeout(stop, timeoutMs, `The command was stopped at the time limit of ${timeoutMs / 1000} s.`);
  try {
    if (signal.aborted) return { output: '', stopped: signal.reason };
    // Node gives a child sockets, on which /dev/stdout cannot be opened. `cat` puts a pipe in between.
    const child = spawn('bash', ['-o', 'pipefail', '-c', `{ ${wrapped}\n} 2>&1 | cat`], {
      cwd: workspace,
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
    });
    kill = () => killGroup(child.pid!);
    const output = new Output();
    let hasStarted = false;
    child.stdout.on('data', (chunk: Buffer) => {
      output.add(hasStarted ? chunk : chunk.subarray(chunk.indexOf(0) + 1));
      hasStarted ||= chunk.includes(0);
      if (output.size > limits.commandOutputBytes)
        stop(`The command was stopped at the output limit of ${formatBytes(limits.commandOutputBytes)}.`);
    });
    const [exitCode] = await once(child, 'close');
    if (signal.aborted) return { output: output.text(), stopped: signal.reason };
    if (!hasStarted) throw new Error(output.text().trim());
    return { output: output.text(), exitCode };
  } finally {
    clearTimeout(timer);
    kill = () => {};
    SandboxManager.cleanupAfterCommand();
  }
}

/** On Linux the sandbox has its own process namespace, so all that it started ends with it. */
function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}

async function shutDown(): Promise<void> {
  stop('The workspace was closed.');
  await running;
  await SandboxManager.reset();
  // Some programs, Go among them, leave read-only folders.
  spawnSync('chmod', ['-R', 'u+rwX', privateFolder]);
  rmSync(privateFolder, { recursive: true, force: true, maxRetries: 3 });
  process.exit();
}
