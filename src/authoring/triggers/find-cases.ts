import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { explain } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { SkillView } from '../../skills/api.ts';
import { JSON_FILE, readJsonCases } from './json-cases.ts';
import { readPluginCases } from './plugin-cases.ts';
import { caseKey, type EvalFolder, type Suite } from './trigger-case.ts';

interface Found extends Suite {
  /** The ids of the skills that have eval files with a fault. */
  faulty: string[];
}

/** The cases about `chosen`, from their own folders and from the `evals` folder beside a `skills` folder. */
export async function findCases(catalog: SkillView, chosen: Skill[], signal?: AbortSignal): Promise<Found> {
  const suite: Found = { cases: [], skipped: [], diagnostics: [], faulty: [] };
  const attempt = (path: string, read: Promise<void>) =>
    read.catch((error: unknown) => {
      suite.diagnostics.push({ code: 'unreadable-evals', severity: 'error', message: explain(error), path });
    });

  for (const skill of chosen) {
    signal?.throwIfAborted();
    const faults = suite.diagnostics.length;
    await attempt(skill.path, readOwn(suite, catalog, skill));
    if (suite.diagnostics.length > faults) suite.faulty.push(skill.id);
  }
  for (const root of new Set(chosen.map(pluginRootOf))) {
    if (root && existsSync(join(root, 'evals'))) await attempt(root, readPlugin(suite, catalog, root));
  }

  const ids = new Set(chosen.map(({ id }) => id));
  const cases = suite.cases.filter((each) => each.skills.some((id) => ids.has(id)));
  return { ...suite, cases: [...new Map(cases.map((each) => [caseKey(each), each])).values()] };
}

async function readOwn(suite: Suite, catalog: SkillView, skill: Skill): Promise<void> {
  const { id, name } = skill;
  const folder: EvalFolder = {
    paths: await catalog.paths(id),
    text: async (path) => textOf(await catalog.read(id, path)),
    locate: (path) => join(dirname(skill.path), path),
  };
  const idOf = (named: string) => (named === name ? id : catalog.get(named)?.id);
  for (const file of folder.paths) if (JSON_FILE.test(file)) await readJsonCases(suite, folder, file, id, idOf);
  await readPluginCases(suite, folder, { name, skills: [skill], owner: id });
}

function pluginRootOf({ path }: Skill): string | undefined {
  const group = dirname(dirname(path));
  return isAbsolute(path) && basename(group) === 'skills' ? dirname(group) : undefined;
}

async function readPlugin(suite: Suite, catalog: SkillView, root: string): Promise<void> {
  const folder: EvalFolder = {
    paths: await filesUnder(root, 'evals'),
    locate: (path) => join(root, path),
    async text(path) {
      const { size } = await stat(join(root, path));
      if (size > limits.fileBytes) throw new Error(`${path} is over the limit of ${formatBytes(limits.fileBytes)}.`);
      return textOf(await readFile(join(root, path)));
    },
  };
  const manifest = '.claude-plugin/plugin.json';
  const { name = basename(root) } = existsSync(join(root, manifest)) ? JSON.parse(await folder.text(manifest)) : {};
  const skills = catalog.list().filter((skill) => !skill.manualOnly && pluginRootOf(skill) === root);
  await readPluginCases(suite, folder, { name, skills });
}

/** Links are not followed: a fetched plugin could point one anywhere. */
async function filesUnder(root: string, folder: string): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isFile()) paths.push(path);
    else if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
      paths.push(...(await filesUnder(root, path)));
  }
  return paths.sort();
}

function textOf(bytes: Uint8Array): string {
  const text = decode(bytes);
  if (text === undefined) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  return text;
}
