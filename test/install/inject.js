// Makes the file system fail under a folder. Loaded before the command, it takes FAULT, which is one of:
//   kill       the process dies between the two renames of a swap
//   stills:DIR what a kill would leave at each change is copied to DIR/1, DIR/2 and so on
//   no-links   symbolic links are not allowed
//   terminal   there is one, and it is standard input
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';

const NEED_SPACE = ['writeFileSync', 'mkdirSync', 'symlinkSync', 'linkSync', 'copyFileSync'];
const CHANGES = [...NEED_SPACE, 'renameSync', 'rmSync', 'unlinkSync', 'rmdirSync', 'chmodSync'];
const real = { ...fs };
const failure = (code, syscall) => Object.assign(new Error(`${code}: injected`), { code, syscall });

/** Calls `hook` at each change under `root`. Its `begin` does the first half of a write. Returns the way to stop. */
function atEachChange(root, names, hook) {
  let isInHook = false;
  for (const name of names) {
    fs[name] = (...args) => {
      const path = String(args[/^(symlink|link|copy)/.test(name) ? 1 : 0]);
      const isIdle = name === 'mkdirSync' ? fs.existsSync(path) : name === 'rmSync' && !fs.existsSync(path);
      const begin = (place = path) => {
        if (name === 'writeFileSync') real.writeFileSync(place, args[1].slice(0, args[1].length >> 1));
      };
      if (path.startsWith(root) && !isIdle && !isInHook) {
        isInHook = true;
        try {
          hook({ name, path, begin });
        } finally {
          isInHook = false;
        }
      }
      return real[name](...args);
    };
  }
  syncBuiltinESMExports();
  return () => {
    // Node's own `rmSync` holds on to the functions that it first found.
    isInHook = true;
    for (const name of names) fs[name] = real[name];
    syncBuiltinESMExports();
  };
}

/**
 * Runs `work`, and calls `interrupt` before each change that it makes under `root`. If that returns "kill", the run
 * changes nothing more, as if its process had died.
 */
export async function withInterruptions(root, interrupt, work) {
  let isDead = false;
  const stop = atEachChange(root, CHANGES, (change) => {
    isDead ||= interrupt(change) === 'kill';
    if (isDead) throw new Error('Killed.');
  });
  try {
    return await work();
  } catch (error) {
    if (!isDead) throw error;
  } finally {
    stop();
    // The ticket of a dead process is passed over, but this one lives on.
    const tickets = fs.readdirSync(root, { recursive: true }).filter((path) => path.includes('.skillway-lock-'));
    for (const ticket of tickets) fs.rmSync(join(root, ticket), { force: true });
  }
}

/** Runs `work` on a disk that is full from its change number `at` on. Resolves to whether it got that far. */
export async function withFullDisk(root, at, work) {
  let changes = 0;
  const stop = atEachChange(root, NEED_SPACE, ({ name, begin }) => {
    if (++changes < at) return;
    begin();
    throw failure('ENOSPC', name);
  });
  await work().finally(stop);
  return changes >= at;
}

const [, fault, stills] = /^([^:]*):?(.*)$/.exec(process.env.FAULT ?? '');
const root = process.cwd();
if (fault === 'stills') {
  let changes = 0;
  atEachChange(root, CHANGES, ({ path, begin }) => {
    const still = join(stills, String(++changes));
    fs.cpSync(root, still, { recursive: true, verbatimSymlinks: true });
    begin(still + path.slice(root.length));
  });
}
if (fault === 'kill') {
  atEachChange(root, ['renameSync'], () => {
    if (!fs.existsSync('.agents/skills/tides')) process.kill(process.pid, 'SIGKILL');
  });
}
if (fault === 'no-links') {
  fs.symlinkSync = () => {
    throw failure('EPERM', 'symlink');
  };
  syncBuiltinESMExports();
}
if (fault === 'terminal') process.stdin.isTTY = process.stderr.isTTY = true;
