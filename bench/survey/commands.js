// Whole commands, each in a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratch } from '../inputs.js';
import { bin } from '../timing.js';
import { DEEP, MOST_COPIED, patch, put, queries, skillText } from './catalog.js';
import { withModel } from './model.js';

const fromAll = (sources) => sources.flatMap((source) => ['--from', source]);

/** A command that gave up would look fast, so its exit status may be at most `worst`. */
async function skillway(args, { cwd, worst = 0, input } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { cwd, stdio: ['pipe', 'ignore', 'pipe'] });
  child.stdin.end(input);
  const [said, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  if (status === null || status > worst) throw new Error(`${args[0]} failed: ${said}`);
}

export const embed = ({ sources }) => skillway(['embed', ...fromAll(sources)]);

export async function read({ sources, own }, time) {
  const from = fromAll(sources);
  const commands = {
    '--help': ['--help'],
    list: ['list', ...from],
    search: ['search', queries.short, ...from],
    check: ['check', ...sources],
    'check, 4 MiB': ['check', join(own, 'huge')],
    'check, 500 files': ['check', join(own, 'wide')],
    doctor: ['doctor', ...from],
    test: ['test', ...from],
    stats: ['stats', ...from],
  };
  for (const [work, args] of Object.entries(commands)) await time(work, () => skillway(args, { worst: 1 }));
  await time('hook', () => skillway(['hook', ...from], { input: JSON.stringify({ prompt: queries.short }) }));
  if (process.env.SKILLWAY_EMBEDDINGS !== 'off') await time('embed, nothing new', () => embed({ sources }));
}

export async function write({ sources, own, size }, time) {
  if (size <= MOST_COPIED) await time('pack', () => skillway(['pack', own, '--name', 'all', '--out', scratch()]));
  const fresh = join(own, 'fresh');
  const clear = () => rmSync(fresh, { recursive: true, force: true });
  await time('new', () => skillway(['new', 'fresh', '--dir', own]), { prepare: clear });
  // Only what the survey owns is mended.
  await time('check --fix, one fault', () => skillway(['check', '--fix', own]), {
    prepare: () => put(join(fresh, 'SKILL.md'), skillText('fresh', 'Use when: it rains.', 'Wait.')),
  });
  clear();

  const file = join(scratch(), 'patch.json');
  put(file, JSON.stringify(patch));
  for (const [work, place, id] of [
    ['patch, by path', DEEP],
    ['patch, by id', DEEP, 'deep'],
    ['patch, 4 MiB', 'huge'],
  ]) {
    const main = join(own, place, 'SKILL.md');
    const original = readFileSync(main);
    const restore = () => put(main, original);
    await time(work, () => skillway(['patch', id ?? main, file, ...fromAll(sources)]), { prepare: restore });
    restore();
  }
}

export async function install({ sources, own, size }, time) {
  const holder = scratch();
  const cwd = join(holder, 'project');
  const here = (...args) => skillway(args, { cwd });
  const restart = (lock) => {
    rmSync(cwd, { recursive: true, force: true });
    put(join(cwd, lock ? 'skillway-lock.json' : 'README.md'), lock ?? '');
  };
  await time('add, one', () => here('add', own, 'deep'), { prepare: restart });
  await time('update, the only one', () => here('update'));
  if (size <= MOST_COPIED) {
    // A folder of real skills has some that cannot be loaded.
    const all = (...args) => skillway(args, { cwd, worst: 1 });
    const addAll = async () => {
      for (const source of sources) await all('add', source);
    };
    await time('add, all', addAll, { prepare: restart });
    const lock = readFileSync(join(cwd, 'skillway-lock.json'));
    await time('install, all', () => all('install'), { prepare: () => restart(lock) });
    await time('install, no change', () => all('install'));
    await time('install --frozen', () => all('install', '--frozen'));
    await time('update, no change', () => all('update'));
    const prepare = () => appendFileSync(join(own, DEEP, 'SKILL.md'), 'Dig on.\n');
    await time('update, one among all', () => here('update', 'deep'), { prepare });
    await time('remove, one among all', () => here('remove', 'deep'), { prepare: () => here('add', own, 'deep') });
    await time('add, one among all', () => here('add', own, 'deep'), {
      prepare: () => skillway(['remove', 'deep'], { cwd, worst: 2 }),
    });
    await time('move, there and back', () => all('move', '--library').then(() => all('move', '--native')));
    await time('add --library, all', () => all('add', '--library', own), { prepare: restart });
  }
  rmSync(holder, { recursive: true });
}

export async function connect({ sources }, time) {
  let cwd;
  const wire = (...args) => skillway(['connect', 'claude-code', 'codex', ...args], { cwd });
  const prepare = () => (cwd = scratch());
  await time('with a handshake', () => wire(...fromAll(sources)), { prepare });
  await time('--no-verify', () => wire(...fromAll(sources), '--no-verify'), { prepare });
  await time('--remove', () => wire('--remove'), { prepare: () => wire(...fromAll(sources), '--no-verify') });
}

export async function run({ sources }, time) {
  await withModel(async (url) => {
    const ask = (...args) => skillway(['run', '--model', 'm', '--base-url', url, ...fromAll(sources), ...args]);
    await time('routed', () => ask(queries.short));
    await time('--skill', () => ask('--skill', 'deep', queries.short));
    await time('--skill, 4 MiB', () => ask('--skill', 'huge', queries.short));
  });
}
