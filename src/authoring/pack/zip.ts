import { Zip, ZipDeflate } from 'fflate';

/** The earliest day that a zip can hold. A zip's times are local, so this gives the same bytes in every time zone. */
const NO_TIME = new Date(1980, 0, 1, 12);
const UNIX = 3;
const REGULAR_FILE = 0o100000;

export interface PackedFile {
  path: string;
  bytes: Uint8Array;
  executable?: boolean;
}

/** A zip that depends on nothing but its arguments. zlib's output differs between builds of Node, and fflate's does not. */
export function zipOf(files: readonly PackedFile[], folder = ''): Buffer {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const { path, bytes, executable } of files) {
    const attrs = (REGULAR_FILE | (executable ? 0o755 : 0o644)) << 16;
    const member = Object.assign(new ZipDeflate(folder + path), { mtime: NO_TIME, os: UNIX, attrs });
    zip.add(member);
    member.push(bytes, true);
  }
  zip.end();
  return Buffer.concat(chunks);
}
