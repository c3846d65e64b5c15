// Whole commands on three skills, beside a Node that does nothing: wall time, the median of rounds taken in turns.
import { execFileSync } from 'node:child_process';
import { firstSkills } from '../inputs.js';
import { bin, inTurns, milliseconds } from '../timing.js';

export default async function ({ skills, requests, report }) {
  const few = firstSkills(skills(), 3);
  const commands = {
    '--version': ['--version'],
    '--help': ['--help'],
    'search, 3 skills': ['search', requests()[0], '--from', few],
    'list, 3 skills': ['list', '--from', few],
    'check, 3 skills': ['check', few],
    'new --dry-run': ['new', 'tides', '--dry-run'],
    'stats, 3 skills': ['stats', '--from', few],
  };
  const time = (args) => () => milliseconds(() => execFileSync(process.execPath, args, { stdio: 'ignore', cwd: few }));
  const measures = Object.entries(commands).map(([work, args]) => [work, time([bin, ...args])]);
  const times = await inTurns(15, { node: time(['--eval', '']), ...Object.fromEntries(measures) });
  for (const work of Object.keys(commands)) {
    report({ work: `skillway ${work}`, unit: 'ms', ours: times[work], peer: 'An empty Node', theirs: times.node });
  }
}
