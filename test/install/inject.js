// Loaded before the command, to make the file system fail under the working folder. FAULT is one of:
//   kill:N    the process dies at its Nth change, half-way through if that is a write
//   full:N    from the Nth change on, the disk is full
//   no-links  symbolic links are not allowed
//   terminal  there is one, and it is standard input
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [fault, at] = process.env.FAULT.split(':');
const NEED_SPACE = ['writeFileSync', 'mkdirSync', 'symlinkSync', 'linkSync', 'copyFileSync'];
const { writeFileSync, writeSync } = fs;
const failure = (code, syscall) => Object.assign(new Error(`${code}: injected`), { code, syscall });
let changes = 0;

for (const name of fault === 'kill' ? [...NEED_SPACE, 'renameSync', 'rmSync'] : fault === 'full' ? NEED_SPACE : []) {
  const real = fs[name];
  fs[name] = (...args) => {
    const path = String(args[/link|copy/.test(name) ? 1 : 0]);
    const isIdle = name === 'mkdirSync' ? fs.existsSync(path) : name === 'rmSync' && !fs.existsSync(path);
    if (!path.startsWith(process.cwd()) || isIdle || ++changes < Number(at)) return real(...args);
    if (name === 'writeFileSync') writeFileSync(path, args[1].slice(0, args[1].length >> 1));
    writeSync(2, 'INJECTED\n');
    if (fault === 'kill') process.kill(process.pid, 'SIGKILL');
    throw failure('ENOSPC', name);
  };
}
if (fault === 'no-links') {
  fs.symlinkSync = () => {
    throw failure('EPERM', 'symlink');
  };
}
if (fault === 'terminal') process.stdin.isTTY = process.stderr.isTTY = true;
syncBuiltinESMExports();
