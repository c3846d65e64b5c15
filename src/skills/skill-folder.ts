// A folder on this machine for a skill's scripts, wherever the skill comes from.
import { hash } from 'node:crypto';
import { mkdir, readdir, rm, utimes } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import pMap from 'p-map';
import { pinBundle } from '../catalog/bundle.ts';
import { disused } from '../catalog/cache-folder.ts';
import { unprefixed } from '../catalog/ids.ts';
import { isMainFile } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { checkFileList } from '../client/safe-paths.ts';
import { digestAt } from '../disk/digest-at.ts';
import { writeAtomically } from '../disk/write-atomically.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from './api.ts';
import { doubtfulSiblings, followPath } from './links.ts';

const PARALLEL_READS = 6;
const MOST_CACHED_SKILLS = 1000;
const MOST_SIBLINGS = 10;
const PATH_IN_SIBLING = /(?<!\.\.\/)\.\.\/(\w[\w-]*)\/[\w./-]*/g;

/** The ids of skills, by the name of the folder that each one gets. */
type Folders = ReadonlyMap<string, string>;

export function localFolderOf({ path }: Skill): string | undefined {
  return isAbsolute(path) && isMainFile(basename(path)) ? dirname(path) : undefined;
}

/** The skill's own folder, or else a copy in the cache. A skill that uses no file but its main one needs no copy. */
export async function cachedFolderOf(skill: Skill, skills: SkillView, cache: string): Promise<string | undefined> {
  const local = localFolderOf(skill);
  if (local) return local;
  const siblings = await siblingsUsedBy(skill, skills);
  if (siblings.size === 0 && (await skills.paths(skill.id)).length === 1) return undefined;
  const root = join(cache, 'skills-v1');
  const folder = await copySkill(skill, skills, root, siblings).catch((error: unknown) => {
    if (siblings.size === 0) throw error;
    // A sibling that cannot be copied must not cost the skill its own scripts.
    return copySkill(skill, skills, root);
  });
  await prune(root).catch(() => {});
  return folder;
}

/** The skills whose files the body names, as in `../moon/phase.py`. Markdown does not count: a tool can read that. */
async function siblingsUsedBy(skill: Skill, skills: SkillView): Promise<Folders> {
  const { body } = await skills.load(skill.id);
  const paths = [...body.matchAll(PATH_IN_SIBLING)].filter(([path]) => !/\.md\.*$/i.test(path));
  const siblings = new Map<string, string>();
  for (const name of new Set(paths.map((match) => match[1]))) {
    const found = followPath(skills, skill, `../${name}`);
    if (found?.file !== MAIN_FILE || name === unprefixed(skill.id)) continue;
    if (doubtfulSiblings(skills, skill, `../${name}`).length === 0) siblings.set(name, found.skill.id);
    if (siblings.size === MOST_SIBLINGS) break;
  }
  return siblings;
}

/**
 * Copies a skill to a folder under `root` that is named after its digests, so a script that is running keeps its
 * version. Each call checks every file, and fetches only those that are missing or altered.
 */
export async function copySkill({ id }: Skill, skills: SkillView, root: string, siblings?: Folders): Promise<string> {
  const folders = new Map([[unprefixed(id), id], ...(siblings ?? [])]);
  const version = await copy(folders, skills, root).catch((error: unknown) => {
    // The skill may have changed since it was listed, and the view then lists it again.
    if (SkillwayError.is(error) && CHANGED.has(error.code)) return copy(folders, skills, root);
    throw error;
  });
  return join(version, unprefixed(id));
}

const CHANGED = new Set(['digest-mismatch', 'gone', 'source-changed']);

/** Resolves to the folder that holds the copies. */
async function copy(folders: Folders, skills: SkillView, root: string): Promise<string> {
  const listed = [...folders].map(async ([name, id]) => {
    const bundle = await pinBundle(await skills.bundle(id));
    checkFileList([...bundle.files.values()]);
    return Array.from(bundle.files.values(), (file) => ({ ...file, name, bundle }));
  });
  const files = (await Promise.all(listed)).flat();
  const key = JSON.stringify(files.map(({ name, path, digest, executable }) => [name, path, digest, executable]));
  const version = join(root, hash('sha256', key).slice(0, 20));
  await mkdir(version, { recursive: true, mode: 0o700 });
  await utimes(version, new Date(), new Date());

  async function place({ name, bundle, path, digest, executable }: (typeof files)[number]): Promise<void> {
    const target = join(version, name, path);
    const found = digestAt(target);
    if (found === digest) return;
    const bytes = await bundle.read(path).catch((error: unknown) => {
      // A source may learn only now that the file holds credentials.
      if (!SkillwayError.is(error, 'file-not-found')) throw error;
    });
    if (!bytes) return;
    await mkdir(dirname(target), { recursive: true });
    if (found) await rm(target, { force: true });
    // MCP does not say which files are executable.
    const isProgram = executable || Buffer.from(bytes.subarray(0, 2)).toString() === '#!';
    writeAtomically(target, bytes, { newMode: isProgram ? 0o700 : 0o600 });
  }
  await pMap(files, place, { concurrency: PARALLEL_READS });
  return version;
}

async function prune(root: string): Promise<void> {
  const versions = (await readdir(root)).map((name) => join(root, name));
  for (const version of disused(versions, MOST_CACHED_SKILLS)) await rm(version, { recursive: true, force: true });
}
