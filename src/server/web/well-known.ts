// The Agent Skills discovery format, which installers read, and llms.txt, which models do.
import { createHash } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { digestOf } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import { type ListedFile, MAIN_FILE } from '../../catalog/source.ts';
import { IGNORE_MARK } from '../../client/ignore-mark.ts';
import { explain } from '../../errors.ts';
import { limits } from '../../limits.ts';
import type { SkillView } from '../../skills/api.ts';
import { DISCOVERY_FOLDER, DISCOVERY_SCHEMA } from '../../sources/web/discovery.ts';
import { eachSkill } from '../catalog/each-skill.ts';
import { perSkill } from '../catalog/per-skill.ts';
import { listOf } from '../../skills/per-revision.ts';
import { servedForm, type ServedForm } from '../catalog/served-form.ts';
import { forCaller } from '../catalog/source-failures.ts';
import { type ArchiveFile, writeArchive } from './archive.ts';
import { linkTo } from './base-path.ts';
import { skillAt, webNameOf } from './names.ts';
import { sendFile, sendLong, type WebEnv } from './replies.ts';

const ARCHIVE = '.tar.gz';

export const wellKnown = new Hono<WebEnv>()
  .get(`${DISCOVERY_FOLDER}/index.json`, (c) => sendIndex(c, listOf(c.var.view), entryOf))
  // The `skills` CLI downloads all that an index lists before it asks which skill is wanted.
  .get(`/skills/:name${DISCOVERY_FOLDER}/index.json`, (c) =>
    sendIndex(c, [skillAt(c.var.view, c.req.param('name'))], async (view, skill, pace) => {
      const entry = JSON.parse(await entryOf(view, skill, pace));
      return JSON.stringify({ ...entry, url: `../../../..${DISCOVERY_FOLDER}/${entry.url}` });
    }),
  )
  .get(`${DISCOVERY_FOLDER}/:file{[^/]+\\.tar\\.gz}`, async (c) => {
    const skill = skillAt(c.var.view, c.req.param('file').slice(0, -ARCHIVE.length));
    const view = c.var.view.steady();
    const files = contentsOf(view, skill, [...(await view.bundle(skill.id)).files.values()], await mainOf(view, skill));
    c.header(IGNORE_MARK, 'true');
    return sendLong(c, 'application/gzip', (write, pace) => writeArchive(files, write, pace));
  })
  .get(`${DISCOVERY_FOLDER}/:name/:path{.+}`, async (c) => {
    const { view } = c.var;
    const { name, path } = c.req.param();
    const skill = skillAt(view, name);
    return sendFile(c, path, path === MAIN_FILE ? (await mainOf(view, skill)).bytes : await view.read(skill.id, path));
  })
  .get('/llms.txt', (c) =>
    sendLong(c, 'text/plain; charset=utf-8', async (write, pace) => {
      const folder = linkTo(c.req.raw, DISCOVERY_FOLDER);
      write(llmsOpening(linkTo(c.req.raw, '/api/search')));
      for (const skill of listOf(c.var.view)) {
        if (!skill.manualOnly) write(llmsLine(skill, folder));
        if (pace.due) await pace.rest();
      }
    }),
  );

/** An installer names the folder as the index does, and a skill's name must be its folder's. */
async function mainOf(view: SkillView, skill: Skill): Promise<ServedForm> {
  return servedForm(webNameOf(skill), await view.read(skill.id, MAIN_FILE));
}

function contentsOf(view: SkillView, { id }: Skill, files: ListedFile[], main: ServedForm): ArchiveFile[] {
  return files.map(({ path, executable }) => ({
    path,
    executable,
    read: () => (path === MAIN_FILE ? main.bytes : view.read(id, path, { maxBytes: limits.skillBytes })),
  }));
}

function sendIndex(c: Context<WebEnv>, listed: readonly Skill[], jsonOf: typeof entryOf): Promise<Response> {
  const view = c.var.view.steady();
  return sendLong(c, 'application/json', async (write, pace) => {
    const skipped: object[] = [];
    let comma = '';
    write(`{"$schema":"${DISCOVERY_SCHEMA}","skills":[`);
    for await (const each of eachSkill(listed, (skill) => jsonOf(view, skill, pace), pace)) {
      if ('fault' in each) skipped.push({ name: webNameOf(each.skill), reason: explain(forCaller(each.fault)) });
      else {
        write(comma + each.value);
        comma = ',';
      }
    }
    write(skipped.length > 0 ? `],"skipped":${JSON.stringify(skipped)}}` : ']}');
  });
}

/** Its URL is relative to the discovery folder, so it holds behind any proxy. */
const entryOf = perSkill(async (view, skill, files, pace) => {
  const name = webNameOf(skill);
  const main = await mainOf(view, skill);
  const entry = (type: string, url: string, digest: string): string =>
    JSON.stringify({
      name,
      description: main.frontmatter.description,
      'disable-model-invocation': skill.manualOnly || undefined,
      type,
      url,
      digest,
    });
  if (files.length === 1) return entry('skill-md', `${name}/${MAIN_FILE}`, digestOf(main.bytes));
  const hash = createHash('sha256');
  await writeArchive(contentsOf(view, skill, files, main), (bytes) => hash.update(bytes), pace);
  return entry('archive', name + ARCHIVE, `sha256:${hash.digest('hex')}`);
});

const llmsOpening = (search: string): string => `# Agent Skills

> Instructions for particular tasks. Read the one that fits; its own links lead to its other files.

To search them, get ${search}?q=WORDS.

## Skills

`;

/** Any run of white space or control characters but a lone space, which is most of them and needs no change. */
const GAP = /[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu;

function llmsLine(skill: Skill, folder: string): string {
  const description = skill.description.replace(GAP, ' ').replace(/[\\[\]<]/g, '\\$&');
  return `- [${skill.id}](${folder}/${webNameOf(skill)}/${MAIN_FILE}): ${description}\n`;
}
