import { isDeepStrictEqual } from 'node:util';
import type { Client } from '@modelcontextprotocol/client';
import { CORE_SCHEMA } from 'js-yaml';
import { digestOf } from '../catalog/digest.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { decode } from '../format/decode.ts';
import { findFences } from '../format/header/fences.ts';
import { exceedsBytes } from '../format/read-frontmatter.ts';
import { parseYaml } from '../format/yaml.ts';
import { limits } from '../limits.ts';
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
    if (!entry || file.path !== MAIN_FILE || (await hasHeader(bytes, entry.frontmatter))) return bytes;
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

/**
 * A server that reads a file as text can change its line endings and drop its byte-order mark. This yields the possible
 * originals, and the digest decides between them.
 */
function* originalsOf(text: string): Generator<Buffer> {
  for (const marked of [text, `\ufeff${text}`]) {
    yield Buffer.from(marked);
    for (const ending of ['\r\n', '\n', '\r']) yield Buffer.from(marked.replace(/\r?\n/g, ending));
  }
}

/** As plain YAML, which is how the server must have read it: our own reader would mend what authors get wrong. */
async function hasHeader(bytes: Uint8Array, listed: unknown): Promise<boolean> {
  const text = decode(bytes) ?? '';
  const fences = findFences(text);
  if (typeof fences === 'string') return false;
  const yaml = text.slice(fences.start, fences.end);
  if (isDeepStrictEqual(parseYaml(yaml, CORE_SCHEMA).value, listed)) return true;
  // The quick parser departs from YAML 1.2 on a few numbers, such as `1_000`.
  const { parse } = await import('yaml');
  try {
    return (
      !exceedsBytes(yaml, limits.frontmatterBytes) &&
      isDeepStrictEqual(JSON.parse(JSON.stringify(parse(yaml, { logLevel: 'error' }))), listed)
    );
  } catch {
    return false;
  }
}
