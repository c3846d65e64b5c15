// Archives are read into memory, where every path is checked, so nothing in one can touch the disk by itself.
import { posix } from 'node:path';
import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import { fromBufferPromise, getFileNameLowLevel } from 'yauzl';
import { checkSkillSize } from '../../catalog/refusals.ts';
import { isScript } from '../../client/remote-files.ts';
import { checkPath } from '../../client/safe-paths.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { concat } from './long-bytes.ts';

/** Room for the headers and padding that a tar file spends on each entry. */
const TAR_OVERHEAD_BYTES = limits.skillFiles * 4096;
const MODE = { kind: 0o170000, link: 0o120000, executable: 0o100 };

export interface ArchivedFile {
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** A link's target is a path from the top of the archive. */
export type Member = ArchivedFile | { path: string; target: string };

/** What a `.tar.gz` or a `.zip` holds. It stops as soon as that is past the limits of a skill. */
export async function membersOf(archive: Buffer): Promise<Member[]> {
  try {
    return await (archive.toString('latin1', 0, 2) === 'PK' ? unzip : untar)(archive);
  } catch (error) {
    throw SkillwayError.is(error) ? error : invalid(`It is not a whole .tar.gz or .zip file: ${explain(error)}.`);
  }
}

/** The files of one skill's archive, with each link as a copy. */
export async function unpack(archive: Buffer): Promise<ArchivedFile[]> {
  const members = await membersOf(archive);
  const files = new Map(members.filter((member) => 'bytes' in member).map((file) => [file.path, file]));
  return members.map((member) => {
    const file = 'bytes' in member ? member : files.get(member.target);
    if (!file) throw invalid(`The link ${JSON.stringify(member.path)} does not lead straight to a file.`);
    return { ...file, path: member.path };
  });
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

async function unzip(archive: Buffer): Promise<Member[]> {
  const admit = gate();
  // Names are judged by `admit`. The library fails a file whose size is not the stated one.
  const zip = await fromBufferPromise(archive, { decodeStrings: false });
  const members: Member[] = [];
  for await (const entry of zip.eachEntry()) {
    // This turns backslashes, which Windows' own Compress-Archive has long written, into slashes.
    const name = getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
    if (name.endsWith('/')) continue;
    const path = admit(name, Math.max(entry.compressedSize, entry.uncompressedSize));
    const chunks: Buffer[] = [];
    // Iterating would join all of a file that is not compressed in one step.
    await finished((await zip.openReadStreamPromise(entry)).on('data', (chunk: Buffer) => chunks.push(chunk)));
    const bytes = await concat(chunks);
    const mode = entry.externalFileAttributes >>> 16;
    if ((mode & MODE.kind) === MODE.link) members.push(linkTo(bytes.toString(), path, posix.dirname(path)));
    else members.push({ path, bytes, executable: mode ? Boolean(mode & MODE.executable) : isScript(bytes) });
  }
  return members;
}

async function untar(archive: Buffer): Promise<Member[]> {
  const admit = gate();
  const members: Promise<Member>[] = [];
  let failure: unknown;
  const notPlain = ({ path }: { path: string }): SkillwayError =>
    invalid(`${JSON.stringify(path)} is not a plain file.`);
  const parser = new Parser({ strict: true });
  parser.on('error', (error) => (failure ??= error));
  parser.on('ignoredEntry', (entry) => (failure ??= notPlain(entry)));
  parser.on('entry', (entry) => {
    try {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      if (entry.type === 'Directory') return;
      const path = admit(entry.path, entry.size);
      const executable = Boolean(entry.mode & MODE.executable);
      if (entry.linkpath)
        members.push(Promise.resolve(linkTo(entry.linkpath, path, entry.type === 'Link' ? '' : posix.dirname(path))));
      else if (entry.type.endsWith('File'))
        entry.on('end', () => members.push(concat(chunks).then((bytes) => ({ path, bytes, executable }))));
      else throw notPlain(entry);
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
  return Promise.all(members);
}

function linkTo(link: string, path: string, from: string): Member {
  const target = posix.join(from, link);
  if (!posix.isAbsolute(link) && !`${target}/`.startsWith('../')) return { path, target };
  throw new SkillwayError('link-leaves-skill', `The link ${JSON.stringify(path)} leads out of the skill's folder.`);
}

function invalid(reason: string): SkillwayError {
  return new SkillwayError('invalid-archive', `The archive cannot be read. ${reason}`);
}
