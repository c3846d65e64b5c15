// The prompt hook opens no connection, so it searches a remote source through a copy of what that source lists.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheFolder } from '../../catalog/cache-folder.ts';
import { inputsOf } from '../../catalog/ingest.ts';
import { fileNotFound } from '../../catalog/refusals.ts';
import { type Entry, type FileContent, type Listing, MAIN_FILE, type Scan, type Source } from '../../catalog/source.ts';
import { writeAtomically } from '../../disk/write-atomically.ts';
import { SkillwayError } from '../../errors.ts';
import { expandHome } from '../../hosts/index.ts';
import { limits } from '../../limits.ts';
import { isGitSpec, specOfPath } from '../../sources/git/spec.ts';
import { packageAt } from '../../sources/package/address.ts';
import type { SourceInput } from '../api.ts';
import { openSource } from '../sources.ts';

/** The first line of a copy. Each further line is one entry's text, in base64. */
interface CopyHeader {
  origin?: string;
  entries: Entry[];
}

/** Whether a source must be fetched or unpacked before it can be read. */
export function isRemoteSource(spec: string): boolean {
  const text = specOfPath(spec) ?? spec.trim();
  return text.includes('://') || isGitSpec(text) || packageAt(text) !== undefined;
}

/** The sources that can be read without a network: the folders that exist, and the cached listings of the others. */
export function offlineSources(specs: readonly string[]): SourceInput[] {
  return specs.flatMap((spec): SourceInput[] => {
    if (isRemoteSource(spec)) return existsSync(copyPath(spec)) ? [new ListingCopy(copyPath(spec))] : [];
    return existsSync(expandHome(spec)) ? [spec] : [];
  });
}

/** Refreshes the cached listing of a source. If the source now refuses the caller, the cached listing is deleted. */
export async function copyListing(spec: string, signal?: AbortSignal): Promise<void> {
  let source: Source | undefined;
  try {
    source = await openSource(spec);
    const found = (await source.scan({ signal })).entries;
    const texts = await inputsOf(source, found);
    const header: CopyHeader = { origin: source.origin, entries: [] };
    const lines = texts.flatMap(({ content, file }, at) => {
      if (content instanceof Error || (found[at].size ?? 0) > limits.mainFileBytes) return [];
      // A git source's files may move as soon as it is closed.
      header.entries.push({ ...found[at], file: undefined, size: undefined });
      return Buffer.from(content ?? readFileSync(file!)).toString('base64');
    });
    lines.unshift(JSON.stringify(header));
    mkdirSync(dirname(copyPath(spec)), { recursive: true, mode: 0o700 });
    writeAtomically(copyPath(spec), Buffer.concat(lines.map((line) => Buffer.from(`${line}\n`))), { newMode: 0o600 });
  } catch (error) {
    if (SkillwayError.is(error, 'unauthorized')) removeListingCopy(spec);
    throw error;
  } finally {
    await source?.close?.();
  }
}

export function removeListingCopy(spec: string): void {
  rmSync(copyPath(spec), { force: true });
}

function copyPath(spec: string): string {
  return join(cacheFolder(), 'listings-v1', hash('sha256', specOfPath(spec) ?? spec.trim()).slice(0, 32));
}

/** Its texts are read only when the index cache lacks them. The file stays open, since a refresh may replace it. */
class ListingCopy implements Source {
  readonly label: string;
  origin: string | undefined;
  #file: FileHandle | undefined;
  #entries: Entry[] = [];
  #texts: Promise<Map<string, Uint8Array>> | undefined;

  constructor(path: string) {
    this.label = path;
  }

  async scan(): Promise<Scan> {
    this.#file ??= await open(this.label);
    for await (const line of this.#lines()) {
      ({ origin: this.origin, entries: this.#entries } = JSON.parse(line) as CopyHeader);
      break;
    }
    return { entries: this.#entries, diagnostics: [] };
  }

  async files(): Promise<Listing> {
    return { files: [], diagnostics: [] };
  }

  async read({ location }: Entry, path: string): Promise<FileContent> {
    const bytes = path === MAIN_FILE && (await (this.#texts ??= this.#readTexts())).get(location);
    if (!bytes) throw fileNotFound(path);
    return { bytes, isCurrent: () => true };
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }

  async #readTexts(): Promise<Map<string, Uint8Array>> {
    const texts = new Map<string, Uint8Array>();
    let at = -1;
    for await (const line of this.#lines()) {
      if (at >= 0) texts.set(this.#entries[at].location, Buffer.from(line, 'base64'));
      at++;
    }
    return texts;
  }

  #lines(): AsyncIterable<string> {
    return this.#file!.readLines({ start: 0, autoClose: false });
  }
}
