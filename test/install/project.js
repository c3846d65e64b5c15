// A project, a source and the commands, as the tests of installing use them.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { addSkills } from '../../src/install/add.ts';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

const STEPS = Array.from({ length: 9 }, (_, at) => `Step ${at + 1}.\n`).join('');

/** A main file of nine steps, with some of them replaced. Step N is on line N + 5. */
export const steps = (name, replaced = {}, fields = '') =>
  skillText(name, undefined, { fields, body: STEPS.replace(/Step (\d)\./g, (line, at) => replaced[at] ?? line) });

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Like `writeFiles`, and `null` deletes, and a `.sh` file is executable. */
export function change(root, files) {
  for (const [path, content] of Object.entries(files)) {
    if (content === null) rmSync(join(root, path), { recursive: true });
    else writeFiles(root, { [path]: content });
    if (content !== null && path.endsWith('.sh')) chmodSync(join(root, path), 0o755);
  }
}

export function commitAll(root) {
  if (!existsSync(join(root, '.git'))) git(root, 'init', '-q', '-b', 'main');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Change');
  return git(root, 'rev-parse', 'HEAD');
}

export function repository(files) {
  const root = folder();
  const commit = (changes) => {
    change(root, changes);
    return commitAll(root);
  };
  return { root, url: pathToFileURL(root).href, first: commit(files), commit };
}

/** Every file under `root` as text, and every link as `-> target`. Nothing, if there is no such folder. */
export function treeOf(root) {
  if (!existsSync(root)) return undefined;
  const tree = {};
  const folders = [root];
  for (const parent of folders) {
    for (const path of readdirSync(parent).map((name) => join(parent, name))) {
      const stats = lstatSync(path);
      if (stats.isDirectory()) folders.push(path);
      else tree[relative(root, path)] = stats.isFile() ? readFileSync(path, 'latin1') : `-> ${readlinkSync(path)}`;
    }
  }
  return tree;
}

export function project(root = folder(), env = {}) {
  const skill = (name, path = '') => join(root, '.agents/skills', name, path);
  const run = (...args) => skillway(args, { cwd: root, env });
  return {
    root,
    skill,
    run,
    /** The exit status, and each skill's outcome by its name. */
    async report(...args) {
      const { status, stdout, stderr } = await run(...args, '--json');
      if (!stdout) throw new Error(stderr);
      return { exit: status, ...Object.fromEntries(JSON.parse(stdout).skills.map((each) => [each.name, each])) };
    },
    edit: (name, files) => change(skill(name), files),
    files: (name) => treeOf(skill(name)),
    lockText: () => readFileSync(join(root, 'skillway-lock.json'), 'utf8'),
    lock: () => JSON.parse(readFileSync(join(root, 'skillway-lock.json'), 'utf8')),
  };
}

/** A project that has added a repository of one skill, `tides`, with these files. */
export async function withTides(files = {}) {
  const inTides = (some) => Object.fromEntries(Object.entries(some).map(([path, each]) => [`tides/${path}`, each]));
  const source = repository(inTides({ 'SKILL.md': steps('tides'), ...files }));
  const here = project();
  await addSkills(source.url, { project: here.root });
  return { source, here, publish: (changes) => source.commit(inTides(changes)) };
}

/** A teammate's checkout of a project. */
export function cloneOf({ root }, ...options) {
  const clone = folder();
  git(clone, 'clone', '-q', ...options, root, '.');
  return project(clone);
}

/** The environment in which the command meets a fault of `inject.js`. */
export const withFault = (FAULT) => ({ FAULT, NODE_OPTIONS: `--import=${new URL('inject.js', import.meta.url).href}` });
