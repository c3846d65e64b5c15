// A tool's result is text, so a picture is put into it under a label. The MCP server and the AI SDK tools then turn it
// into an image block.
import { limits } from '../limits.ts';
import { pageOf } from './paging.ts';

export interface Picture {
  mediaType: string;
  /** In base64. */
  data: string;
}

/** The formats that models take, by their first bytes. A provider refuses a whole request over a wrong type. */
// oxlint-disable no-control-regex
const SIGNATURES = Object.entries({
  'image/png': /^\x89PNG\r\n\x1a\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF[^]{4}WEBP/,
});
const LABELLED = /^\[Picture, (image\/(?:png|jpeg|gif|webp)), in base64\]\n(?=[\w+/]+=*$)/;

/** A file as a tool returns it: a whole picture, or else a page. */
export function fileResult(content: string | Uint8Array, offset = 0): string {
  if (typeof content === 'string' || offset > 0 || content.length > limits.pictureBytes) return pageOf(content, offset);
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const start = bytes.toString('latin1', 0, 12);
  const [mediaType] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
  return mediaType ? `[Picture, ${mediaType}, in base64]\n${bytes.toString('base64')}` : pageOf(content);
}

export function pictureIn(result: string): Picture | undefined {
  const label = LABELLED.exec(result);
  return label ? { mediaType: label[1], data: result.slice(label[0].length) } : undefined;
}
