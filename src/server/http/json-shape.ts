import { limits } from '../../limits.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
/**
 * JSON that is shorter than this cannot be over the limit on depth or keys, and the SDK refuses such a short batch
 * quickly.
 */
const SHORTEST_SCANNED = 2 * limits.jsonDepth;

/**
 * Names the limit that a body's shape is over, without parsing it. Parsing and checking such a body would keep other
 * requests waiting for up to seconds, or overflow the stack.
 */
export function shapeFault(json: string): string | undefined {
  if (json.length < SHORTEST_SCANNED) return undefined;
  /** How many more commas each open list or object may have. */
  const outer: number[] = [];
  let room = Infinity;
  let isBatch = false;
  let values = 1;
  for (let at = 0; at < json.length && values <= limits.jsonValues; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < json.length && json.charCodeAt(at) !== QUOTE; at++) if (json.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (outer.push(room) > limits.jsonDepth) return `JSON may be nested at most ${limits.jsonDepth} levels deep.`;
      if (json[at + 1] !== ']' && json[at + 1] !== '}') values++;
      if (outer.length === 1) isBatch = code === OPEN_LIST;
      room = code === OPEN_OBJECT ? limits.jsonKeys : outer.length === 1 ? limits.batchMessages : Infinity;
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) room = outer.pop() ?? Infinity;
    else if (code === COMMA) {
      values++;
      if (--room > 0) continue;
      return isBatch && outer.length === 1
        ? `A batch may hold at most ${limits.batchMessages} messages.`
        : `A JSON object may hold at most ${limits.jsonKeys} keys.`;
    }
  }
  return values > limits.jsonValues ? `JSON may hold at most ${limits.jsonValues} values.` : undefined;
}
