import picocolors from 'picocolors';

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

export function colour(stream: NodeJS.WriteStream = process.stdout): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR);
}

/** Someone else's text on one line, with nothing left in it that a terminal would act on. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Like `oneLine`, and on a terminal cut to what is left of the line after `used` columns. */
export function fitLine(text: string, used: number): string {
  const line = oneLine(text);
  const room = process.stdout.columns ? Math.max(20, process.stdout.columns - used) : Infinity;
  return line.length > room ? `${line.slice(0, room - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}
