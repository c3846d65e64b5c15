import { formatBytes, limits } from '../../limits.ts';

const HALF = limits.commandResultBytes / 2;

/** The start and the end of what a command prints. Errors and totals usually come last. */
export class Output {
  size = 0;
  #start = Buffer.alloc(0);
  #end = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.size += chunk.length;
    const room = HALF - this.#start.length;
    if (room > 0) this.#start = Buffer.concat([this.#start, chunk.subarray(0, room)]);
    this.#end = Buffer.concat([this.#end, chunk.subarray(room)]).subarray(-HALF);
  }

  text(): string {
    const left = this.size - this.#start.length - this.#end.length;
    const gap = left > 0 ? `\n[${formatBytes(left)} left out. Write long output to a file, and read parts.]\n` : '';
    return Buffer.concat([this.#start, Buffer.from(gap), this.#end]).toString();
  }
}
