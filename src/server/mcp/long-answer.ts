// The JSON of a file of many megabytes takes up to half a second to write, so it is written a slice at a time.
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { Pace } from '../../pace.ts';

/** In characters. A shorter text is written at once. */
const LONG = 512 * 1024;
const SLICE = 64 * 1024;

const isLong = (value: unknown): value is string => typeof value === 'string' && value.length > LONG;

/** Whether it answers with a resource that is long. */
export function isLongAnswer(message: JSONRPCMessage): boolean {
  const contents = 'result' in message && message.result.contents;
  return Array.isArray(contents) && contents.some((each) => isLong(each?.text ?? each?.blob));
}

/** A message's JSON, with other work going on between the slices. For what is not JSON it throws at once. */
export function jsonSlices(message: JSONRPCMessage): AsyncIterable<Buffer> {
  const gap = crypto.randomUUID();
  const texts: string[] = [];
  const frame = JSON.stringify(message, (_, value) => (isLong(value) ? (texts.push(value), gap) : value));
  return filled(frame.split(gap), texts);
}

async function* filled(frame: string[], texts: string[]): AsyncIterable<Buffer> {
  const pace = new Pace();
  for (const [index, part] of frame.entries()) {
    yield Buffer.from(part);
    const text = texts[index] ?? '';
    // A surrogate pair that is cut becomes two escapes, which read as the pair.
    for (let at = 0; at < text.length; at += SLICE) {
      if (pace.due) await pace.rest();
      yield Buffer.from(JSON.stringify(text.slice(at, at + SLICE))).subarray(1, -1);
    }
  }
}
