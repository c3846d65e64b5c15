import { Transform, type TransformCallback } from 'node:stream';
import type { RequestId } from '@modelcontextprotocol/server';
import { limits } from '../../limits.ts';

const NEWLINE = 0x0a;
/** How much is kept of each end of a line that is too long. Clients write a request's id before or after its params. */
const END_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")`;
const FIRST_ID = new RegExp(String.raw`^\s*\{[^{[]*?${ID}`, 'u');
const LAST_ID = new RegExp(String.raw`${ID}[^{}[\]]*\}\s*$`, 'u');

/** Passes on whole lines, except for those over the message limit, which would make the SDK close the connection. */
export class LineGate extends Transform {
  /** Called for each line that is dropped. */
  onTooLong: ((id: RequestId | undefined) => void) | undefined;
  #parts: Buffer[] = [];
  #size = 0;

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    for (let start = 0, end; start < chunk.length; start = end) {
      end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      this.#add(chunk.subarray(start, end));
      if (chunk[end - 1] === NEWLINE) this.#endLine();
    }
    done();
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    if ((this.#size += part.length) <= limits.stdioMessageBytes) return;
    const all = Buffer.concat(this.#parts);
    this.#parts = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  }

  #endLine(): void {
    const [parts, size] = [this.#parts, this.#size];
    [this.#parts, this.#size] = [[], 0];
    if (size <= limits.stdioMessageBytes) return void this.push(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    const id = (FIRST_ID.exec(parts[0].toString()) ?? LAST_ID.exec(parts[1].toString()))?.[1];
    this.onTooLong?.(id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? undefined : Number(id));
  }
}
