// Whole commands, each in a fresh process, an empty project and an empty home folder, so no cache is warm. Both
// installers take the skills from one local git repository by its file:// URL, and link them for Claude Code. The
// `skills` command is the one that `.ci/install-peers` installs; without it, that comparison is left out.
// An install with nothing changed is compared with the quickest first install there is: one from a plain folder.
import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { firstSkills, scratch } from '../inputs.js';
import { bin, inTurns, milliseconds } from '../timing.js';

const ROUNDS = 5;
const interop = join(import.meta.dirname, '../../test/interop');
const peer = [join(interop, '.conda/bin/node'), join(interop, 'node_modules/.bin/skills')];

/** Times a command in `project`, and checks that it has left about `count` skills there. */
async function timed([program, ...args], project, count) {
  const home = scratch();
  const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, DISABLE_TELEMETRY: '1' };
  const time = await milliseconds(() => promisify(execFile)(program, args, { cwd: project, env, maxBuffer: 1 << 28 }));
  rmSync(home, { recursive: true });
  const linked = readdirSync(join(project, '.claude/skills')).length;
  if (linked < count * 0.9) throw new Error(`${args.join(' ')} installed only ${linked} skills.`);
  return time;
}

async function repositoryOf(cwd) {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
  for (const args of [['init'], ['add', '-A'], ['commit', '-qm', 'Skills']])
    await promisify(execFile)('git', [...identity, ...args], { cwd });
  return pathToFileURL(cwd).href;
}

export default async function ({ skills, report }) {
  const ours = (...args) => [process.execPath, bin, ...args];
  const url = await repositoryOf(firstSkills(skills(), 349));
  const hasPeer = peer.every((path) => existsSync(path));
  const adding = await inTurns(ROUNDS, {
    ours: () => timed(ours('add', url), scratch(), 349),
    ...(hasPeer && { theirs: () => timed([...peer, 'add', url, '-y', '-a', 'claude-code', 'codex'], scratch(), 349) }),
  });
  report({ work: '`add` of 349 skills', unit: 'ms', ...adding, peer: hasPeer && '`skills add`' });

  const template = scratch();
  await timed(ours('add', firstSkills(skills(), 1000)), template, 1000);
  let project;
  const { first, again } = await inTurns(ROUNDS, {
    first() {
      project = scratch();
      copyFileSync(join(template, 'skillway-lock.json'), join(project, 'skillway-lock.json'));
      return timed(ours('install'), project, 1000);
    },
    again: () => timed(ours('install'), project, 1000),
  });
  report({
    work: '`install` of 1,000 skills, nothing changed',
    unit: 'ms',
    ours: again,
    peer: 'Its first run',
    theirs: first,
  });
}
