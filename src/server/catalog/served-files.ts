import { digestOf } from '../../catalog/digest.ts';
import { MAIN_FILE, type FileContent, type SkillFile } from '../../catalog/source.ts';
import type { SkillView } from '../../skills/api.ts';
import { servedForm } from './served-form.ts';

/** One of a skill's files as it is served: only the main file can differ from the original. */
export async function openServed(view: SkillView, id: string, path: string): Promise<FileContent> {
  const file = await view.open(id, path);
  return path === MAIN_FILE ? { ...file, bytes: (await servedForm(id, file.bytes)).bytes } : file;
}

/** A skill's header and files, with the sizes and digests of the bytes served. */
export async function describeServed(
  view: SkillView,
  id: string,
): Promise<{ frontmatter: Record<string, unknown>; files: SkillFile[] }> {
  const { bytes, frontmatter } = await servedForm(id, await view.read(id, MAIN_FILE));
  const main = { path: MAIN_FILE, size: bytes.length, digest: digestOf(bytes) };
  const files = (await view.files(id)).map((file) => (file.path === MAIN_FILE ? main : file));
  return { frontmatter, files };
}
