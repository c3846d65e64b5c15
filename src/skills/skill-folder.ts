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
import { checkFileList } from '../client/safe-paths.ts';
import { digestAt } from '../disk/digest-at.ts';
import { writeAtomically } from '../disk/write-atomically.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from './api.ts';

const PARALLEL_READS = 6;
const MOST_CACHED_SKILLS = 1000;

export function localFolderOf({ path }: Skill): string | undefined {
  return isAbsolute(path) && isMainFile(basename(path)) ? dirname(path) : undefined;
}

/** The skill's own folder, or else a copy in the cache. A skill of one file needs no copy. */
export async function cachedFolderOf(skill: Skill, skills: SkillView, cache: string): Promise<string | undefined> {
  const local = localFolderOf(skill);
  if (local || (await skills.paths(skill.id)).length === 1) return local;
  const root = join(cache, 'skills-v1');
  const folder = await copySkill(skill, skills, root);
  await prune(root).catch(() => {});
  return folder;
}

/**
 * Copies a skill to a folder under `root` that is named after its digests, so a script that is running keeps its
 * version. Each call checks every file, and fetches only those that are missing or altered.
 */
export function copySkill({ id }: Skill, skills: SkillView, root: string): Promise<string> {
  return copy(id, skills, root).catch((error: unknown) => {
    // The skill may have changed since it was listed, and the view then lists it again.
    if (SkillwayError.is(error) && CHANGED.has(error.code)) return copy(id, skills, root);
    throw error;
  });
}

const CHANGED = new Set(['digest-mismatch', 'gone', 'source-changed']);

async function copy(id: string, skills: SkillView, root: string): Promise<string> {
  const bundle = await pinBundle(await skills.bundle(id));
  const files = [...bundle.files.values()];
  checkFileList(files);
  const key = hash('sha256', JSON.stringify(files.map(({ path, digest, executable }) => [path, digest, executable])));
  const version = join(root, key.slice(0, 20));
  const folder = join(version, unprefixed(id));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await utimes(version, new Date(), new Date());

  async function place({ path, digest, executable }: (typeof files)[number]): Promise<void> {
    const target = join(folder, path);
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
  return folder;
}

async function prune(root: string): Promise<void> {
  const versions = (await readdir(root)).map((name) => join(root, name));
  for (const version of disused(versions, MOST_CACHED_SKILLS)) await rm(version, { recursive: true, force: true });
}
