import { Gzip } from 'fflate';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import type { Pace } from '../../pace.ts';

const BLOCK = 512;
/** As much as is compressed between two chances for other requests. */
const SLICE = 256 * 1024;

export interface ArchiveFile {
  path: string;
  executable?: boolean;
  read(): Uint8Array | Promise<Uint8Array>;
}

/**
 * A `.tar.gz` that depends on nothing but the files' paths, bytes and executable bits. It holds no time or owner, and
 * is not made by zlib, whose output differs between processors and versions of Node.
 */
export async function archiveOf(files: readonly ArchiveFile[], pace: Pace): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  const gzip = new Gzip({ level: 1, mtime: 0 }, (chunk) => chunks.push(chunk));
  for (const file of files) {
    const bytes = await file.read();
    const blocks = Buffer.concat([...headersOf(file, bytes.length), bytes, Buffer.alloc(-bytes.length & (BLOCK - 1))]);
    for (let at = 0; at < blocks.length; at += SLICE) {
      gzip.push(blocks.subarray(at, at + SLICE));
      if (pace.due) await pace.rest();
    }
  }
  gzip.push(Buffer.alloc(2 * BLOCK), true);
  return Buffer.concat(chunks);
}

/** The `skills` CLI reads no PAX header, so only a path that does not fit without one gets one. */
function headersOf({ path, executable }: ArchiveFile, size: number): Buffer[] {
  const header = Buffer.alloc(BLOCK);
  new Header({ path, size, type: 'File', mode: executable ? 0o755 : 0o644, mtime: new Date(0), uid: 0, gid: 0 }).encode(
    header,
  );
  return new Header(header).path === path ? [header] : [new Pax({ path }).encode(), header];
}
