import { crc32 } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import type { Pace } from '../../pace.ts';

const TAR_BLOCK = 512;
const TAR_END = Buffer.alloc(2 * TAR_BLOCK);
const NO_TIME = new Date(0);
/** RFC 1952: deflate, with no name, time or system. */
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
/** RFC 1951: the most that a stored block holds. */
const STORED_BYTES = 0xffff;

export interface ArchiveFile {
  path: string;
  executable?: boolean;
  read(): Uint8Array | Promise<Uint8Array>;
}

/**
 * Writes a `.tar.gz` that depends on nothing but the files' paths, bytes and executable bits. It is not compressed: an
 * index needs the digest of every archive, and zlib's output, even at level 0, differs between builds of Node.
 */
export async function writeArchive(
  files: readonly ArchiveFile[],
  write: (bytes: Uint8Array) => void,
  pace: Pace,
): Promise<void> {
  let [checksum, size] = [0, 0];
  function store(bytes: Uint8Array): void {
    const header = Buffer.from([Number(bytes === TAR_END), 0, 0, 0, 0]);
    header.writeUInt16LE(bytes.length, 1);
    header.writeUInt16LE(bytes.length ^ 0xffff, 3);
    write(header);
    write(bytes);
    checksum = crc32(bytes, checksum);
    size += bytes.length;
  }

  write(GZIP_HEADER);
  for (const file of files) {
    const bytes = await file.read();
    for (const part of [
      ...headersOf(file, bytes.length),
      bytes,
      TAR_END.subarray(0, -bytes.length & (TAR_BLOCK - 1)),
    ]) {
      for (let at = 0; at < part.length; at += STORED_BYTES) {
        store(part.subarray(at, at + STORED_BYTES));
        if (pace.due) await pace.rest();
      }
    }
  }
  store(TAR_END);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(checksum);
  trailer.writeUInt32LE(size, 4);
  write(trailer);
}

/** The `skills` CLI reads no PAX header, so only a path that does not fit without one gets one. */
function headersOf({ path, executable }: ArchiveFile, size: number): Buffer[] {
  const header = Buffer.allocUnsafe(TAR_BLOCK).fill(0);
  const mode = executable ? 0o755 : 0o644;
  const isUnusual = new Header({ path, size, type: 'File', mode, mtime: NO_TIME, uid: 0, gid: 0 }).encode(header);
  return isUnusual && new Header(header).path !== path ? [new Pax({ path }).encode(), header] : [header];
}
