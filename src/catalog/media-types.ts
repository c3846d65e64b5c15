import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path/posix';
import { StringDecoder } from 'node:string_decoder';
import type { BlobResourceContents, TextResourceContents } from '@modelcontextprotocol/server';
import mime from 'mime';
import type { Pace } from '../pace.ts';

const SLICE_BYTES = 256 * 1024;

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

type Contents = TextResourceContents | BlobResourceContents;

/** Text when the bytes survive as text exactly, a byte-order mark and line ends included; otherwise a blob. */
function formOf(uri: string, path: string, bytes: Uint8Array) {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const isText = isUtf8(buffer) && !buffer.includes(0);
  const mimeType = mediaTypeOf(path) ?? (isText ? 'text/plain' : 'application/octet-stream');
  const contentsOf = (text: string): Contents => (isText ? { uri, mimeType, text } : { uri, mimeType, blob: text });
  return { buffer, encoding: isText ? 'utf8' : 'base64', contentsOf } as const;
}

export function resourceContents(uri: string, path: string, bytes: Uint8Array): Contents {
  const { buffer, encoding, contentsOf } = formOf(uri, path, bytes);
  return contentsOf(buffer.toString(encoding));
}

/** The same, with other requests going between the slices of a long file. */
export async function pacedContents(uri: string, path: string, bytes: Uint8Array, pace: Pace): Promise<Contents> {
  if (bytes.length <= SLICE_BYTES) return resourceContents(uri, path, bytes);
  const { buffer, encoding, contentsOf } = formOf(uri, path, bytes);
  const decoder = new StringDecoder(encoding);
  let text = '';
  for (let at = 0; at < buffer.length; at += SLICE_BYTES) {
    if (pace.due) await pace.rest();
    text += decoder.write(buffer.subarray(at, at + SLICE_BYTES));
  }
  return contentsOf(text + decoder.end());
}
