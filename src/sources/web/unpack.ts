// Archives are read into memory and never extracted, so nothing in one can touch the disk.
import { posix } from 'node:path';
import { createGunzip } from 'node:zlib';
import { unzipSync } from 'fflate';
import { Parser } from 'tar/parse';
import { checkSkillSize } from '../../catalog/refusals.ts';
import { isScript } from '../../client/remote-files.ts';
import { checkPath } from '../../client/safe-paths.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';

/** Room for the headers and padding that a tar file spends on each entry. */
const TAR_OVERHEAD_BYTES = limits.skillFiles * 4096;

export interface ArchivedFile {
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** The files of a `.tar.gz` or a `.zip`. It stops as soon as they are past the limits of a skill. */
export async function unpack(archive: Buffer): Promise<ArchivedFile[]> {
  try {
    return archive.toString('latin1', 0, 2) === 'PK' ? unzip(archive) : await untar(archive);
  } catch (error) {
    if (SkillwayError.is(error)) throw error;
    throw new SkillwayError('invalid-archive', `The archive is not a whole .tar.gz or .zip file: ${explain(error)}.`);
  }
}

/** Takes each entry's name and stated size before its content, and gives its path. */
function gate(): (name: string, size: number) => string {
  let [files, bytes] = [0, 0];
  return (name, size) => {
    checkSkillSize(++files, (bytes += size));
    const path = name.replace(/^\.\//, '');
    checkPath(path);
    return path;
  };
}

function unzip(archive: Buffer): ArchivedFile[] {
  const admit = gate();
  const entries: [name: string, path: string][] = [];
  const contents = unzipSync(archive, {
    filter: ({ name, size, originalSize }) =>
      !name.endsWith('/') && entries.push([name, admit(name, Math.max(size, originalSize))]) > 0,
  });
  return entries.map(([name, path]) => ({ path, bytes: contents[name], executable: isScript(contents[name]) }));
}

async function untar(archive: Buffer): Promise<ArchivedFile[]> {
  const admit = gate();
  const files: ArchivedFile[] = [];
  const links = new Map<string, string>();
  let failure: unknown;
  const parser = new Parser({ strict: true });
  parser.on('error', (error) => (failure ??= error));
  parser.on('entry', (entry) => {
    try {
      if (entry.type === 'Directory') return void entry.resume();
      const path = admit(entry.path, entry.size);
      const chunks: Buffer[] = [];
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      if (entry.linkpath)
        links.set(path, targetOf(path, entry.type === 'Link' ? '' : posix.dirname(path), entry.linkpath));
      else if (!entry.type.endsWith('File'))
        throw new SkillwayError('invalid-archive', `${JSON.stringify(path)} is not a plain file.`);
      else
        entry.on('end', () =>
          files.push({ path, bytes: Buffer.concat(chunks), executable: Boolean(entry.mode & 0o100) }),
        );
    } catch (error) {
      failure ??= error;
    }
  });

  let size = 0;
  for await (const chunk of createGunzip().end(archive)) {
    checkSkillSize(0, (size += chunk.length) - TAR_OVERHEAD_BYTES);
    parser.write(chunk);
    if (failure) throw failure;
  }
  parser.end();
  if (failure) throw failure;

  const byPath = new Map(files.map((file) => [file.path, file]));
  for (const [path, target] of links) {
    const file = byPath.get(target);
    if (!file)
      throw new SkillwayError('invalid-archive', `The link ${JSON.stringify(path)} does not lead straight to a file.`);
    files.push({ ...file, path });
  }
  return files;
}

function targetOf(path: string, from: string, link: string): string {
  const target = posix.join(from, link);
  if (!posix.isAbsolute(link) && !`${target}/`.startsWith('../')) return target;
  throw new SkillwayError('link-leaves-skill', `The link ${JSON.stringify(path)} leads out of the skill's folder.`);
}
