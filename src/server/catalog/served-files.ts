import { LRUCache } from 'lru-cache';
import { digestOf } from '../../catalog/digest.ts';
import { MAIN_FILE, type FileContent, type SkillFile } from '../../catalog/source.ts';
import type { SkillView } from '../../skills/api.ts';
import { servedForm } from './served-form.ts';

const MOST_KEPT_BYTES = 32 * 1024 * 1024;
/** About what a key and its place in the cache take. */
const ENTRY_BYTES = 300;

interface ServedMain extends Pick<SkillFile, 'size' | 'digest'> {
  frontmatter: Record<string, unknown>;
}

/**
 * By the original's digest and the name it is served under, so an entry is never out of date. Kept as JSON, since a
 * parsed string can hold on to the whole file that it was cut from.
 */
const mains = new LRUCache<string, string>({
  maxSize: MOST_KEPT_BYTES,
  sizeCalculation: (json) => json.length + ENTRY_BYTES,
});

/** One of a skill's files as it is served: only the main file can differ from the original. */
export async function openServed(view: SkillView, id: string, path: string): Promise<FileContent> {
  const file = await view.open(id, path);
  return path === MAIN_FILE ? { ...file, bytes: (await servedForm(id, file.bytes)).bytes } : file;
}

/** A skill's header and files, with the sizes and digests of the bytes served under the id `servedAs`. */
export async function describeServed(
  view: SkillView,
  id: string,
  servedAs = id,
): Promise<{ frontmatter: Record<string, unknown>; files: SkillFile[] }> {
  const files = await view.files(id);
  const original = files.find(({ path }) => path === MAIN_FILE);
  const json =
    mains.get(`${original?.digest} ${servedAs}`) ?? (await keepMain(await view.read(id, MAIN_FILE), servedAs));
  const { frontmatter, ...main } = JSON.parse(json) as ServedMain;
  return { frontmatter, files: files.map((file) => (file === original ? { ...file, ...main } : file)) };
}

/** The key comes from the bytes, as the file may have been edited since it was listed. */
async function keepMain(original: Uint8Array, servedAs: string): Promise<string> {
  const originalDigest = digestOf(original);
  const { bytes, frontmatter } = await servedForm(servedAs, original);
  const digest = bytes === original ? originalDigest : digestOf(bytes);
  const json = JSON.stringify({ frontmatter, size: bytes.length, digest } satisfies ServedMain);
  mains.set(`${originalDigest} ${servedAs}`, json);
  return json;
}
