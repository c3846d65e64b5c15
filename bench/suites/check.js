// Wall time of the whole process, with default rules and JSON written to a file.
// skill-check runs without its security scan, which downloads a scanner and calls a service.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { firstSkills, scratch } from '../inputs.js';
import { bin, inTurns, milliseconds } from '../timing.js';

const peerBin = join(import.meta.dirname, '../node_modules/.bin/skill-check');

async function timeOf(program, args) {
  const cwd = scratch();
  const output = openSync(join(cwd, 'report.json'), 'w');
  const time = await milliseconds(() => {
    spawnSync(process.execPath, [program, 'check', ...args], { cwd, stdio: ['ignore', output, 'ignore'] });
  });
  closeSync(output);
  // A run that gave up early would look fast.
  JSON.parse(readFileSync(join(cwd, 'report.json'), 'utf8'));
  return time;
}

export default async function checking({ skills, report }) {
  for (const [size, root, rounds] of [
    ['349', firstSkills(skills(), 349), 7],
    ['10,000', skills(), 3],
  ]) {
    const { ours, theirs } = await inTurns(rounds, {
      ours: () => timeOf(bin, [root, '--format', 'json']),
      theirs: () => timeOf(peerBin, [root, '--format', 'json', '--no-security-scan', '--no-installs']),
    });
    report({ work: `check, ${size} skills`, unit: 'ms', ours, peer: 'skill-check', theirs });
  }
}
