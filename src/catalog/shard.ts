import { readFileSync } from 'node:fs';
import { type Diagnostic, explain } from '../errors.ts';
import { type Header, readSkill } from '../format/read-skill.ts';
import { formatBytes, limits } from '../limits.ts';
import type { Pace } from '../pace.ts';
import { type Segment, SegmentBuilder } from '../search/index.ts';
import { folderNameOf } from './layout.ts';
import { reasonOf } from './refusals.ts';
import { searchDocumentOf } from './search-document.ts';
import type { Entry } from './source.ts';

export type RecordedHeader = Omit<Header, 'fields'>;

/** What one version of a main file was found to hold. */
export interface SkillRecord {
  location: string;
  /** Absent when the file could not be read, so that the next scan tries again. */
  version?: string;
  /** Absent when the skill cannot be loaded. */
  header?: RecordedHeader;
  diagnostics: Omit<Diagnostic, 'path'>[];
}

/** Skills that were read together, and never change. Record `n` is document `n` of the segment. */
export interface Shard {
  records: SkillRecord[];
  segment: Segment;
}

/** A shard between threads or on disk. */
export interface PackedShard {
  /** A line of JSON each, which also frees every string from the file that it was cut out of. */
  records: Uint8Array;
  segment: Segment;
}

/** An entry, with its main file's bytes unless they are on this machine. */
export interface ShardInput extends Entry {
  content?: Uint8Array | Error;
}

export class ShardBuilder {
  readonly #records: string[] = [];
  readonly #segment: SegmentBuilder;

  constructor(expectedDocuments: number) {
    this.#segment = new SegmentBuilder({ expectedDocuments });
  }

  add(input: ShardInput): void {
    const { body, ...record } = read(input);
    this.#records.push(`${JSON.stringify(record)}\n`);
    this.#segment.add(record.header ? searchDocumentOf(record.header, body) : { name: '', description: '' });
  }

  finish(): PackedShard {
    return { records: new TextEncoder().encode(this.#records.join('')), segment: this.#segment.finish() };
  }
}

function read(input: ShardInput): SkillRecord & { body: string } {
  const { location, version } = input;
  const content = input.content ?? contentOf(input);
  if (content instanceof Error) {
    const isTooLarge = content instanceof RangeError;
    const code = isTooLarge ? 'file-too-large' : 'unreadable';
    const diagnostics = [{ code, severity: 'error' as const, message: explain(content) }];
    return { location, version: isTooLarge ? version : undefined, body: '', diagnostics };
  }
  const { header, body, diagnostics, faults } = readSkill(content, { folder: folderNameOf(input) });
  if (!header) return { location, version, body, diagnostics: faults.map((fault) => ({ ...fault, edits: undefined })) };
  const { fields: _, ...recorded } = header;
  const own = input.isWholeDownload ? diagnostics.filter(({ code }) => code !== 'name-mismatch') : diagnostics;
  return { location, version, header: recorded, body, diagnostics: own };
}

function contentOf({ file, size = 0 }: Entry): Uint8Array | Error {
  try {
    if (size <= limits.mainFileBytes) return readFileSync(file!);
    return new RangeError(`The file is over the limit of ${formatBytes(limits.mainFileBytes)} for a main file.`);
  } catch (error) {
    return new Error(`The file cannot be read: ${reasonOf(error)}.`);
  }
}

const NEWLINE = 10;

export async function unpack({ records, segment }: PackedShard, pace: Pace): Promise<Shard> {
  const parsed: SkillRecord[] = [];
  const lines = Buffer.from(records.buffer, records.byteOffset, records.length);
  for (let start = 0, end; (end = lines.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    parsed.push(JSON.parse(lines.toString('utf8', start, end)));
    if (pace.due) await pace.rest();
  }
  return { records: parsed, segment };
}
