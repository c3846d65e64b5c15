// Replaces the skill "tides" in a root, and is killed or runs out of disk at one step.
//   node faulty-writer.js ROOT kill|full|full-once STEP
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [root, fault, step] = process.argv.slice(2);
const needSpace = ['mkdirSync', 'writeFileSync', 'linkSync', 'copyFileSync', 'symlinkSync', 'renameSync'];
let steps = 0;
for (const name of fault === 'kill' ? [...needSpace, 'chmodSync', 'rmSync'] : needSpace) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (fault === 'full-once' ? ++steps !== Number(step) : ++steps < Number(step)) return real(...args);
    if (fault === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC', syscall: name });
  };
}
syncBuiltinESMExports();

const { changeFolders } = await import('../../dist/client/replace-folder.js');
const files = Object.entries({ 'SKILL.md': 'new', 'same.md': 'same', 'b/new.md': 'new' }).map(([path, text]) => ({
  path,
  bytes: Buffer.from(text),
}));
try {
  await changeFolders(root, (replace) => replace('tides', { files, keep: (path) => path !== 'old.md' }));
} catch (error) {
  console.error(error.message);
}
console.log(steps < Number(step) ? 'untouched' : 'hit');
