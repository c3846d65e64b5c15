// A header line, then a line of JSON for each batch. Writers take turns; a reader needs no lock, since lines are only
// ever appended, or replaced all at once.
import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lockFolder } from '../disk/folder-lock.ts';
import { SkillwayError } from '../errors.ts';
import { Pace } from '../pace.ts';
import { writeAtomically } from '../disk/write-atomically.ts';
import { addDay, type Counts, EVENTS, oldestDayKept, type Tally, type UsageStore } from './tally.ts';

const HEADER = '{"format":"skillway-usage","version":1}';
/** Past this, batches are summed by day, and the oldest days dropped until the file is half as large. */
const LARGEST_FILE_BYTES = 8 * 1024 * 1024;
const LOCK_WAIT_MS = 3000;

export class FileStore implements UsageStore {
  readonly label: string;

  constructor(file: string) {
    this.label = file;
  }

  async add(tally: Tally): Promise<void> {
    await mkdir(dirname(this.label), { recursive: true, mode: 0o700 });
    const lock = await lockFolder(`${this.label}.lock`, AbortSignal.timeout(LOCK_WAIT_MS));
    try {
      // The batch is stored by now, so a failure to compact must not have it sent again.
      if (await this.#append(tally)) await this.#compact().catch(() => {});
    } finally {
      lock.release();
    }
  }

  async read(): Promise<Tally> {
    const text = await readFile(this.label, 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return '';
      throw error;
    });
    this.#checkHeader(text);
    const tally: Tally = new Map();
    const pace = new Pace();
    for (const line of text.split('\n').slice(1)) {
      const batch = parse(line);
      if (batch) addDay(tally, batch.day, batch);
      if (pace.due) await pace.rest();
    }
    return tally;
  }

  /** Resolves to whether the file now holds too much, or days too old. */
  async #append(tally: Tally): Promise<boolean> {
    const file = await open(this.label, 'a+', 0o600);
    try {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(128), position: 0 });
      const start = buffer.toString('utf8', 0, bytesRead);
      this.#checkHeader(start);
      await file.appendFile((start ? '' : HEADER) + Array.from(tally, lineOf).join(''));
      const firstDay = /"day":"(.{10})"/.exec(start)?.[1];
      return (firstDay !== undefined && firstDay < oldestDayKept()) || (await file.stat()).size > LARGEST_FILE_BYTES;
    } finally {
      await file.close();
    }
  }

  async #compact(): Promise<void> {
    const newestFirst = [...(await this.read())].sort(([a], [b]) => (a < b ? 1 : -1)).map(lineOf);
    let room = LARGEST_FILE_BYTES / 2;
    const kept = newestFirst.filter((line, age) => (room -= Buffer.byteLength(line)) >= 0 || age === 0);
    writeAtomically(this.label, HEADER + kept.reverse().join(''));
  }

  #checkHeader(text: string): void {
    if (text === '' || text.startsWith(HEADER)) return;
    throw new SkillwayError(
      'bad-usage-file',
      `${this.label} is not a usage file that this version of skillway knows.`,
      {
        hint: 'Name another file, or upgrade skillway.',
      },
    );
  }
}

/** The line break comes first, so that a line that a crash cut short does not corrupt the next one. */
function lineOf([day, counts]: [string, Counts]): string {
  return `\n${JSON.stringify({ day, ...Object.fromEntries(EVENTS.map((event) => [event, [...counts[event]]])) })}`;
}

type Batch = { day: string } & Partial<Record<keyof Counts, [string, number][]>>;

function parse(line: string): Batch | undefined {
  const isCount = (pair: unknown[]): boolean => typeof pair[0] === 'string' && Number.isInteger(pair[1]);
  try {
    const batch: Batch = JSON.parse(line);
    const isValid = typeof batch.day === 'string' && EVENTS.every((event) => (batch[event] ?? []).every(isCount));
    return isValid ? batch : undefined;
  } catch {
    return undefined;
  }
}
