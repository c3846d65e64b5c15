import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path/posix';
import type { BlobResourceContents, TextResourceContents } from '@modelcontextprotocol/server';
import mime from 'mime';

/** Source code that the registry does not know, or knows as something else: `.ts` there is video. */
const CODE_TYPES = new Map(
  Object.entries({
    'text/x-python': ['.py', '.pyi'],
    'text/typescript': ['.ts', '.tsx', '.mts', '.cts'],
    'text/javascript': ['.cjs'],
    'application/x-sh': ['.bash', '.zsh'],
    'text/x-rust': ['.rs'],
    'text/x-go': ['.go'],
    'text/x-ruby': ['.rb'],
    'application/yaml': ['.yaml', '.yml'],
    'application/jsonl': ['.jsonl'],
    'text/plain': ['.bat', '.ps1', '.tpl', '.org', '.mod'],
  }).flatMap(([type, extensions]) => extensions.map((extension) => [extension, type] as const)),
);

/** From the name alone. Undefined when that does not tell. */
export function mediaTypeOf(path: string): string | undefined {
  const extension = extname(path).toLowerCase();
  return CODE_TYPES.get(extension) ?? mime.getType(extension) ?? undefined;
}

/** Text when the bytes survive as text exactly, a byte-order mark and line ends included; otherwise a blob. */
export function resourceContents(
  uri: string,
  path: string,
  bytes: Uint8Array,
): TextResourceContents | BlobResourceContents {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const type = mediaTypeOf(path);
  if (isUtf8(buffer) && !buffer.includes(0)) return { uri, mimeType: type ?? 'text/plain', text: buffer.toString() };
  return { uri, mimeType: type ?? 'application/octet-stream', blob: buffer.toString('base64') };
}
