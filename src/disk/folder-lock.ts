// A lock on a folder. Each process that wants it creates a ticket file there, and holds the lock if it then sees no
// other live ticket. A dead ticket is removed by its own name, so taking over from a killed process is immediate and
// cannot evict a live one.
import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { SkillwayError } from '../errors.ts';

const TICKET = /^\.skillway-lock-(?<machine>\w+)-(?<pid>\d+)-(?<start>\d+)-/;
const HEARTBEAT_MS = 5000;
/**
 * How long a ticket may go without a heartbeat. For another machine, the heartbeat is the only sign of life. On this
 * machine, a long silence shows that the process id has been reused.
 */
const SILENCE_MS = { elsewhere: 30_000, here: 600_000 };
const LONGEST_WAIT_MS = 120_000;

const self = {
  machine: hash('sha256', hostname()).slice(0, 8),
  pid: String(process.pid),
  start: String(Math.floor(performance.timeOrigin)),
};

export interface FolderLock {
  /** Throws if the process was silent for so long that another has taken over. */
  check(): void;
  release(): void;
}

/**
 * Takes the lock, creating the folder if necessary. Returns undefined while another caller, in any process, holds it.
 */
export function tryLockFolder(folder: string): FolderLock | undefined {
  mkdirSync(folder, { recursive: true });
  const name = `.skillway-lock-${self.machine}-${self.pid}-${self.start}-${randomUUID().slice(0, 8)}`;
  const ticket = join(folder, name);
  let isOurs = false;
  try {
    writeFileSync(ticket, '', { flag: 'wx' });
    isOurs = readdirSync(folder).every((other) => other === name || !TICKET.test(other) || clearIfDead(folder, other));
  } catch (error) {
    // The previous lock holder has just removed the folder, because it was empty.
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  } finally {
    // A ticket that a running process leaves behind would keep every later run waiting.
    if (!isOurs) rmSync(ticket, { force: true });
  }
  if (!isOurs) return undefined;
  const heartbeat = setInterval(() => utimes(ticket, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return {
    check() {
      if (!existsSync(ticket)) throw new SkillwayError('folder-busy', `Another run has taken over ${folder}.`);
    },
    release() {
      clearInterval(heartbeat);
      rmSync(ticket, { force: true });
    },
  };
}

/** Waits for its turn, for two minutes at most. */
export async function lockFolder(folder: string, signal?: AbortSignal): Promise<FolderLock> {
  for (const start = performance.now(); performance.now() - start < LONGEST_WAIT_MS;) {
    signal?.throwIfAborted();
    const lock = tryLockFolder(folder);
    if (lock) return lock;
    await setTimeout(20 + Math.random() * 80);
  }
  throw new SkillwayError('folder-busy', `Another run is still writing to ${folder}.`, {
    hint: 'Let it end, or stop it.',
  });
}

function clearIfDead(folder: string, ticket: string): boolean {
  if (isLive(folder, ticket)) return false;
  rmSync(join(folder, ticket), { force: true });
  return true;
}

function isLive(folder: string, ticket: string): boolean {
  const { machine, pid, start } = TICKET.exec(ticket)!.groups!;
  const silence = Date.now() - (statSync(join(folder, ticket), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (machine !== self.machine) return silence < SILENCE_MS.elsewhere;
  // In a container, every run has the same process id.
  if (pid === self.pid) return start === self.start;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false;
  }
  return silence < SILENCE_MS.here;
}
