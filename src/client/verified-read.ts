import { isDeepStrictEqual } from 'node:util';
import type { Client } from '@modelcontextprotocol/client';
import { parse } from 'yaml';
import { digestOf } from '../catalog/digest.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import type { RemoteFile } from './manifest.ts';
import type { Offer } from './offers.ts';
import { readResource, type RequestOptions } from './requests.ts';

/** A file's bytes, only if they are the ones that the server announced. */
export async function readVerified(
  client: Client,
  { name, entry }: Offer,
  file: RemoteFile,
  options: RequestOptions,
): Promise<Uint8Array> {
  const what = JSON.stringify(`${name}/${file.path}`);
  checkFileSize(`${name}/${file.path}`, file.size);
  const content = (await readResource(client, file.uri, options)) ?? '';
  for (const bytes of typeof content === 'string' ? originalsOf(content) : [content]) {
    if (bytes.length !== file.size || digestOf(bytes) !== file.digest) continue;
    if (!entry || file.path !== MAIN_FILE || hasHeader(bytes, entry.frontmatter)) return bytes;
    throw new SkillwayError(
      'frontmatter-mismatch',
      `The frontmatter of ${what} is not the one that the server listed.`,
    );
  }
  const size = Buffer.byteLength(content);
  const fault = size === file.size ? '' : `: its size is ${size} bytes, not ${file.size}`;
  throw new SkillwayError('digest-mismatch', `${what} does not match the digest that the server listed${fault}.`, {
    hint: 'It may have just changed, or the server may alter a file whose line endings are mixed.',
  });
}

/** A server that reads a file as text can change its line endings and drop its byte-order mark. The digest decides. */
function* originalsOf(text: string): Generator<Buffer> {
  for (const marked of [text, `\ufeff${text}`]) {
    yield Buffer.from(marked);
    for (const ending of ['\r\n', '\n', '\r']) yield Buffer.from(marked.replace(/\r?\n/g, ending));
  }
}

/** By the letter of YAML 1.2, as the server must have read it: our own reader mends what authors get wrong. */
function hasHeader(bytes: Uint8Array, listed: unknown): boolean {
  const { text, fences, header } = readSkill(bytes);
  if (!header || !fences) return false;
  if (isDeepStrictEqual(header.frontmatter, listed)) return true;
  try {
    const strict: unknown = parse(text.slice(fences.start, fences.end), { logLevel: 'error' });
    return isDeepStrictEqual(JSON.parse(JSON.stringify(strict)), listed);
  } catch {
    return false;
  }
}
