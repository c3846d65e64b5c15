import { relative } from 'node:path';
import picocolors from 'picocolors';
import { formatCount } from '../limits.ts';

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}

/** Messages go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Shows a status line on a terminal, in place of the previous one. An empty text clears it. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export function colour(stream: NodeJS.WriteStream = process.stdout): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR);
}

/** Someone else's text on one line, with nothing left in it that a terminal would act on. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** A path as the user would type it from here. A URL stays as it is. */
export function nearPath(path: string): string {
  const near = relative('', path);
  return near.startsWith('..') || path.includes('://') ? path : near || '.';
}

export function count(amount: number, noun: string): string {
  return `${formatCount(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Like `oneLine`, and on a terminal cut to what is left of the line after `used` columns. */
export function fitLine(text: string, used: number): string {
  const line = oneLine(text);
  const room = process.stdout.columns ? Math.max(20, process.stdout.columns - used) : Infinity;
  return line.length > room ? `${line.slice(0, room - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}
