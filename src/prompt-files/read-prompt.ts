import type { GetPromptResult, PromptArgument, PromptMessage } from '@modelcontextprotocol/server';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { decode } from '../format/decode.ts';
import { formatBytes, limits } from '../limits.ts';
import { mediaTypeOf, resourceContents } from '../catalog/media-types.ts';
import { type FileArgument, readArguments } from './arguments.ts';
import { firstLine, splitMarkdown } from './markdown.ts';
import { ALL_ARGUMENTS, filler, templateParts, slotsOf } from './template.ts';
import { promptUri } from './prompt-uri.ts';

/** A prompt that was read from a file. A server takes it as a prompt definition. */
export interface FilePrompt {
  name: string;
  title: string | undefined;
  description: string | undefined;
  /** The file's text. */
  document: string;
  arguments: (PromptArgument & { complete?: (typed: string) => string[] })[];
  handler(args: Record<string, string>): GetPromptResult;
}

/** Reads a file of the prompts' folder by its POSIX path there. Throws for one that may not be served. */
export type ReadFile = (path: string, maxBytes: number) => Uint8Array;

/** What a model can take as an image. Other files, SVG among them, are embedded as resources. */
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;

/** One Markdown file as a prompt. Throws when it is not one, with `line` and `column` as the cause where known. */
export function readPrompt(path: string, readFile: ReadFile): FilePrompt {
  const document = decode(readFile(path, limits.mainFileBytes));
  if (document === undefined || document.includes('\0'))
    throw new Error('The file is not UTF-8 text. Save it as UTF-8.');
  const { fields, body, fault } = splitMarkdown(document);
  if (fault) throw new Error(fault.message, { cause: { line: fault.line, column: fault.column } });
  const text = (key: string): string | undefined => {
    if (typeof fields[key] === 'object' && fields[key] !== null)
      throw new Error(`The ${key} is a list or a map, not text.`);
    return (fields[key] as string | null)?.trim() || undefined;
  };

  const name =
    text('name') ??
    path
      .replace(/(\.prompt)?\.\w+$/i, '')
      .replaceAll('/', '-')
      .normalize();
  let room: number = limits.fileBytes;
  const messages = templateParts(body).map(({ role, ...part }): PromptMessage => {
    if ('text' in part) return { role, content: { type: 'text', text: part.text } };
    const embedded = posix.join(posix.dirname(path), unescape(part.embeds));
    const bytes = readFile(embedded, limits.fileBytes);
    if ((room -= bytes.length) < 0)
      throw new Error(`Its embedded files pass the limit of ${formatBytes(limits.fileBytes)}.`);
    return { role, content: contentOf(promptUri(name, embedded), embedded, bytes) };
  });
  if (messages.length === 0) throw new Error('The prompt is empty.');
  const declared = fields.arguments ? readArguments(fields.arguments) : inferArguments(messages);

  return {
    name,
    title: text('title'),
    description: text('description') ?? firstLine(body),
    document,
    arguments: declared.map(({ name, description, required, values }) => ({
      name,
      description,
      required,
      complete: values && ((typed) => values.filter((value) => value.toLowerCase().startsWith(typed.toLowerCase()))),
    })),
    handler(given) {
      // Hosts send an empty text for a field that was left blank.
      const valueOf = ({ name, default: usual = '' }: FileArgument) =>
        (Object.hasOwn(given, name) && given[name]) || usual;
      const fill = filler(new Map(declared.map((argument) => [argument.name, valueOf(argument)])));
      return {
        description: this.description,
        messages: messages.map(({ role, content }) => ({
          role,
          content: content.type === 'text' ? { type: 'text', text: fill(content.text) } : content,
        })),
      };
    },
  };
}

function inferArguments(messages: PromptMessage[]): FileArgument[] {
  const names = new Set(messages.flatMap(({ content }) => (content.type === 'text' ? slotsOf(content.text) : [])));
  return Array.from(names, (name) => ({ name, required: name !== ALL_ARGUMENTS }));
}

function contentOf(uri: string, path: string, bytes: Uint8Array): PromptMessage['content'] {
  const mimeType = mediaTypeOf(path) ?? '';
  if (IMAGE.test(mimeType)) return { type: 'image', mimeType, data: Buffer.from(bytes).toString('base64') };
  return { type: 'resource', resource: resourceContents(uri, path, bytes) };
}
