// A concern is a finding that deserves a look before a skill is trusted.
import { digestOf } from '../catalog/digest.ts';
import { locator } from '../format/fault.ts';
import type { Observation } from './finding.ts';

/** The most lines to report for one code in one file. */
const MOST_LINES = 10;

/** A span of text that a rule has matched. */
export interface Sighting extends Pick<Observation, 'code' | 'message' | 'hint'> {
  start: number;
  end: number;
}

/** One observation for each code and line. Its `evidence` stays the same when only other lines change. */
export function concernsIn(text: string, sightings: Iterable<Sighting>): Observation[] {
  const observations: Observation[] = [];
  const seen = new Map<string, { count: number; lineEnd: number }>();
  let locate: ReturnType<typeof locator> | undefined;
  for (const { start, end, ...said } of sightings) {
    const { count = 0, lineEnd = -1 } = seen.get(said.code) ?? {};
    if (start < lineEnd) continue;
    const position = (locate ??= locator(text))(start);
    // The last reported line stands for the rest of the file, so that no concern can be added there unnoticed.
    const isLast = count + 1 === MOST_LINES;
    const lineBreak = isLast ? -1 : text.indexOf('\n', end);
    const until = lineBreak < 0 ? text.length : lineBreak;
    seen.set(said.code, { count: count + 1, lineEnd: until });
    const lines = text.slice(start - position.column + 1, until).replace(/[ \t\r\n]+/g, ' ');
    const message = isLast ? `${said.message} Later lines of this file are not listed.` : said.message;
    observations.push({ ...said, ...position, message, evidence: digestOf(lines.replace(/^ | $/g, '')) });
  }
  return observations;
}
