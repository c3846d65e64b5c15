import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { digestOf } from '../../catalog/digest.ts';
import { checkFileSize, fileNotFound } from '../../catalog/refusals.ts';
import { type Entry, type FileContent, type Listing, MAIN_FILE, type ReadOptions } from '../../catalog/source.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { firstLine, splitMarkdown } from '../../prompt-files/markdown.ts';
import { folderSource, type FolderSource } from '../../sources/folder/index.ts';
import type { SkillExampleInfo, SkillReferenceInfo } from './content.ts';
import type { SkillDeclaration } from './metadata.ts';
import { locate } from './places.ts';

/**
 * A skill's `resources`. Each folder is read as a skill's own would be, with the same exclusions and limits.
 * Where there is no folder, a registered skill's documents stand in for it.
 */
export class ResourceFolders {
  readonly #folders = new Map<string, { source: FolderSource; entry: Entry }>();
  readonly #texts = new Map<string, string>();

  constructor({ metadata, baseDir, documents }: SkillDeclaration) {
    const given = { references: documents?.resolvedReferences, examples: documents?.resolvedExamples };
    for (const key of ['references', 'examples'] as const) {
      if (metadata.resources?.[key]) continue;
      for (const { filename, content } of given[key] ?? [])
        if (content !== undefined) this.#texts.set(`${key}/${filename}`, content);
    }
    for (const [key, path] of Object.entries<string | undefined>({ ...metadata.resources })) {
      if (path === undefined) continue;
      try {
        const folder = locate(path, baseDir);
        if (!statSync(folder).isDirectory()) throw new Error(`${folder} is a file.`);
        const entry = { location: MAIN_FILE, version: '', file: join(folder, MAIN_FILE) };
        this.#folders.set(key, { source: folderSource(folder), entry });
      } catch (cause) {
        const message = `The skill "${metadata.name}" has no ${key} folder. ${explain(cause)}`;
        throw new SkillwayError('SKILL_RESOURCES_NOT_FOUND', message, { cause });
      }
    }
  }

  async list(only?: string): Promise<Listing> {
    const all: Listing = { files: [], diagnostics: [] };
    for (const [path, text] of only ? [] : this.#texts)
      all.files.push({ path, size: Buffer.byteLength(text), digest: () => digestOf(Buffer.from(text)) });
    for (const [key, folder] of this.#folders) {
      if (only && key !== only) continue;
      const { files, diagnostics } = await folder.source.files(folder.entry);
      all.files.push(...files.map((file) => ({ ...file, path: `${key}/${file.path}` })));
      all.diagnostics.push(...diagnostics);
    }
    return all;
  }

  async read(path: string, options?: ReadOptions): Promise<FileContent> {
    const text = this.#texts.get(path);
    if (text !== undefined) {
      checkFileSize(path, Buffer.byteLength(text), options);
      // A skill that is registered again may differ only in this text, so it must never be cached.
      return { bytes: new TextEncoder().encode(text), isCurrent: () => false };
    }
    const [key, ...rest] = path.split('/');
    const folder = this.#folders.get(key);
    if (!folder) throw fileNotFound(path);
    return folder.source.read(folder.entry, rest.join('/'), options).catch((error: unknown) => {
      throw SkillwayError.is(error, 'file-not-found') ? fileNotFound(path) : error;
    });
  }

  async references(): Promise<SkillReferenceInfo[] | undefined> {
    return (await this.#documents('references'))?.map(({ info }) => info);
  }

  async examples(): Promise<SkillExampleInfo[] | undefined> {
    return (await this.#documents('examples'))?.map(({ info, field }) => ({
      ...info,
      reference: field('reference') ?? posix.dirname(info.filename).replace(/^\.$/, ''),
      level: field('level') ?? 'basic',
    }));
  }

  async #documents(key: string) {
    if (!this.#folders.has(key)) return undefined;
    const documents = [];
    for (const path of (await this.list(key)).files.map((file) => file.path).sort()) {
      const text = /\.md$/i.test(path) ? decode((await this.read(path)).bytes) : undefined;
      if (text === undefined) continue;
      const { fields, body } = splitMarkdown(text);
      const field = (name: string) => (typeof fields[name] === 'string' ? fields[name] : undefined);
      const info = {
        name: field('name') ?? posix.parse(path).name,
        description: field('description') ?? firstLine(body),
        filename: path.slice(key.length + 1),
        path,
        content: body,
        mediaType: 'text/markdown',
      };
      documents.push({ info, field });
    }
    return documents;
  }
}
