import { createReadStream } from 'node:fs';
import { httpUrl, labelOf, stalled, unreachable } from '../../client/http.ts';
import { explain } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { formatBytes, limits } from '../../limits.ts';
import { proxiedFetch } from '../../proxy.ts';
import { splitMarkdown } from '../../prompt-files/markdown.ts';
import { SkillInstructionFetchError } from '../errors.ts';
import type { SkillDeclaration } from './metadata.ts';
import { locate } from './places.ts';

/** Hosts wait about ten seconds for a server's tools, and a small catalog is listed in them. */
const FETCH_TIMEOUT_MS = 5000;

/** The text of a file or a URL comes without any frontmatter. */
export async function readInstructions({ metadata, baseDir }: SkillDeclaration): Promise<string> {
  const { name, instructions: source } = metadata;
  if (typeof source === 'string') return source;
  try {
    if ('url' in source) return await download(httpUrl(source.url), source.timeout);
    const file = locate(source.file, baseDir);
    return await textOf(createReadStream(file), file);
  } catch (cause) {
    throw new SkillInstructionFetchError(name, explain(cause), { cause });
  }
}

async function download(url: URL, timeout = FETCH_TIMEOUT_MS): Promise<string> {
  const signal = AbortSignal.timeout(timeout);
  try {
    const response = await proxiedFetch(url, { signal, headers: { accept: 'text/markdown, text/plain, */*;q=0.5' } });
    if (response.ok) return await textOf(response.body ?? [], labelOf(url));
    await response.body?.cancel();
    throw new Error(`${labelOf(url)} answered with HTTP ${response.status}.`);
  } catch (error) {
    if (signal.aborted) throw stalled(labelOf(url));
    throw error instanceof TypeError ? unreachable(url, error) : error;
  }
}

async function textOf(stream: AsyncIterable<Uint8Array> | Uint8Array[], place: string): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > limits.mainFileBytes)
      throw new Error(`${place} is over the limit of ${formatBytes(limits.mainFileBytes)}.`);
    chunks.push(chunk);
  }
  const text = decode(Buffer.concat(chunks));
  if (text === undefined || text.includes('\0')) throw new Error(`${place} is not UTF-8 text.`);
  // A sign-in form, or a repository's view of the file, comes with status 200.
  if (/^\s*<(?:!doctype html|html[\s>])/i.test(text)) throw new Error(`${place} is a web page, not Markdown.`);
  const { body } = splitMarkdown(text);
  if (!body.trim()) throw new Error(`${place} is empty.`);
  return body;
}
