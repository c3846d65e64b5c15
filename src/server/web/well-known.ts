// The Agent Skills discovery format, which installers read, and llms.txt, which models do.
import { isDeepStrictEqual } from 'node:util';
import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import { digestOf } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE, type ReadOptions, type SkillFile } from '../../catalog/source.ts';
import { explain } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { DISCOVERY_FOLDER, DISCOVERY_SCHEMA } from '../../sources/web/discovery.ts';
import { describeServed } from '../catalog/served-files.ts';
import { servedForm } from '../catalog/served-form.ts';
import { forCaller, isOfOneSkill } from '../catalog/source-failures.ts';
import { archiveOf } from './archive.ts';
import { skillAt, webNameOf } from './names.ts';
import { send, sendFile, sendJson, type WebEnv } from './replies.ts';

const ARCHIVE = '.tar.gz';

/** By a digest of all that goes into the archive, so an entry can serve any caller and is never out of date. */
const archiveDigests = new LRUCache<string, string>({ maxSize: 100_000, sizeCalculation: () => 1 });

export const wellKnown = new Hono<WebEnv>()
  .get(`${DISCOVERY_FOLDER}/index.json`, async (c) => {
    const view = c.var.view.steady();
    return sendJson(c, await indexOf(view, view.list(), '', c.req.raw.signal));
  })
  // The `skills` CLI downloads all that an index lists before it asks which skill is wanted.
  .get(`/skills/:name${DISCOVERY_FOLDER}/index.json`, async (c) => {
    const view = c.var.view.steady();
    const skill = skillAt(view, c.req.param('name'));
    return sendJson(c, await indexOf(view, [skill], `../../../..${DISCOVERY_FOLDER}/`, c.req.raw.signal));
  })
  .get(`${DISCOVERY_FOLDER}/:file{[^/]+\\.tar\\.gz}`, async (c) => {
    const view = c.var.view.steady();
    const skill = skillAt(view, c.req.param('file').slice(0, -ARCHIVE.length));
    return send(c, await pack(view, skill, await view.files(skill.id), new Pace(c.req.raw.signal)), 'application/gzip');
  })
  .get(`${DISCOVERY_FOLDER}/:name/:path{.+}`, async (c) => {
    const view = c.var.view.steady();
    const { name, path } = c.req.param();
    return sendFile(c, path, await readInstalled(view, skillAt(view, name), path));
  })
  .get('/llms.txt', async (c) =>
    send(c, await llmsText(c.var.view, new Pace(c.req.raw.signal)), 'text/plain; charset=utf-8'),
  );

/** An installer names the folder as the index does, and a skill's name must be its folder's. */
async function readInstalled(view: SkillView, skill: Skill, path: string, options?: ReadOptions): Promise<Uint8Array> {
  const bytes = await view.read(skill.id, path, options);
  return path === MAIN_FILE ? (await servedForm(webNameOf(skill), bytes)).bytes : bytes;
}

function pack(view: SkillView, skill: Skill, files: SkillFile[], pace: Pace): Promise<Buffer> {
  const read = (path: string) => readInstalled(view, skill, path, { maxBytes: limits.skillBytes });
  return archiveOf(
    files.map((file) => ({ ...file, read: () => read(file.path) })),
    pace,
  );
}

/** URLs are relative, so they hold behind any proxy. `base` leads from the index to the discovery folder. */
async function indexOf(view: SkillView, listed: Skill[], base: string, signal: AbortSignal) {
  const pace = new Pace(signal);
  const [skills, skipped] = [[] as object[], [] as object[]];
  for (const skill of listed) {
    try {
      skills.push(await entryOf(view, skill, base, pace));
    } catch (error) {
      if (!isOfOneSkill(error)) throw error;
      skipped.push({ name: webNameOf(skill), reason: explain(forCaller(error)) });
    }
    if (pace.due) await pace.rest();
  }
  return { $schema: DISCOVERY_SCHEMA, skills, ...(skipped.length > 0 && { skipped }) };
}

async function entryOf(view: SkillView, skill: Skill, base: string, pace: Pace) {
  const name = webNameOf(skill);
  const describe = () => describeServed(view, skill.id, name);
  const { frontmatter, files } = await describe();
  const header = {
    name,
    description: frontmatter.description,
    ...(skill.manualOnly && { 'disable-model-invocation': true }),
  };
  if (files.length === 1)
    return { ...header, type: 'skill-md', url: `${base}${name}/${MAIN_FILE}`, digest: files[0].digest };

  const key = digestOf(JSON.stringify(files));
  let digest = archiveDigests.get(key);
  if (!digest) {
    digest = digestOf(await pack(view, skill, files, pace));
    // A file that was edited meanwhile has put other bytes in the archive than the key says.
    if (isDeepStrictEqual(files, (await describe()).files)) archiveDigests.set(key, digest);
  }
  return { ...header, type: 'archive', url: base + name + ARCHIVE, digest };
}

async function llmsText(view: SkillView, pace: Pace): Promise<Buffer> {
  const summary = 'Instructions for particular tasks. Read the one that fits; its own links lead to its other files.';
  const parts = [
    Buffer.from(`# Agent Skills\n\n> ${summary}\n\nTo search them, get /api/search?q=WORDS.\n\n## Skills\n\n`),
  ];
  for (const skill of view.list()) {
    if (skill.manualOnly) continue;
    const description = skill.description.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\[\]<]/g, '\\$&');
    parts.push(Buffer.from(`- [${skill.id}](${DISCOVERY_FOLDER}/${webNameOf(skill)}/${MAIN_FILE}): ${description}\n`));
    if (pace.due) await pace.rest();
  }
  return Buffer.concat(parts);
}
