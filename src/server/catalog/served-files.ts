import { digestOf, withDigests } from '../../catalog/digest.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE, type FileContent, type SkillFile } from '../../catalog/source.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { perSkill } from './per-skill.ts';
import { servedForm } from './served-form.ts';

/** FastMCP's listing of a skill's files. It is no file itself, and a real file of that name is served instead. */
export const MANIFEST = '_manifest';

interface Description {
  frontmatter: Record<string, unknown>;
  files: SkillFile[];
}

/** One of a skill's files as it is served: only the main file can differ from the original. */
export async function openServed(view: SkillView, id: string, path: string): Promise<FileContent> {
  const file = await view.open(id, path);
  return path === MAIN_FILE ? { ...file, bytes: (await servedForm(id, file.bytes)).bytes } : file;
}

/** A skill's header and files, with the sizes and digests of the bytes served. */
export async function describeServed(view: SkillView, skill: Skill, pace = new Pace()): Promise<Description> {
  return JSON.parse(await descriptionOf(view, skill, pace));
}

const descriptionOf = perSkill(async (view, { id }, originals) => {
  const { bytes, frontmatter } = await servedForm(id, await view.read(id, MAIN_FILE));
  const main = { size: bytes.length, digest: () => digestOf(bytes) };
  const files = await withDigests(originals.map((file) => (file.path === MAIN_FILE ? { ...file, ...main } : file)));
  return JSON.stringify({ frontmatter, files } satisfies Description);
});
