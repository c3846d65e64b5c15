// The rules that need only the text of the main file.
import { estimateTokens } from '../format/estimate-tokens.ts';
import { locator } from '../format/fault.ts';
import type { Reading } from '../format/read-skill.ts';
import { NAME_HINT } from '../format/required-fields.ts';
import { judge } from '../format/toolkit/validate.ts';
import type { Observation } from './finding.ts';
import { fixableFaults } from './fix-text.ts';

/** The specification's advice for a body. */
const ADVISED_LINES = 500;
const ADVISED_TOKENS = 5000;

const STRICT_HINTS: Record<string, string> = {
  'unknown-field': 'Move them under "metadata" as text, or drop them.',
  'field-type': 'Write the value as text. "metadata" takes one "key: text" a line.',
  'invalid-name': NAME_HINT,
};

export function readerObservations(reading: Reading): Observation[] {
  const fixable = new Set(fixableFaults(reading));
  return reading.faults.map((fault) => ({ ...fault, fixable: fixable.has(fault) }));
}

/** The specification's verdict, with the reader's next step where it knows the same fault. */
export function strictObservations(reading: Reading, folder?: string): Observation[] {
  const known = readerObservations(reading);
  return judge(reading, { expectedName: folder }).issues.map((issue) => {
    const same = known.find(({ code, line }) => code === issue.code && line === issue.line);
    const hint = same?.hint ?? STRICT_HINTS[issue.code] ?? 'Change it as the specification asks.';
    return { ...issue, message: issue.message.replace(/(?<!\.)$/, '.'), hint, fixable: same?.fixable };
  });
}

export function longBody({ header, text, body }: Reading): Observation[] {
  if (!header) return [];
  let lines = body.endsWith('\n') ? 0 : 1;
  let passed = Infinity;
  for (let end = body.indexOf('\n'); end >= 0; end = body.indexOf('\n', end + 1)) {
    if (++lines === ADVISED_LINES) passed = end + 1;
  }
  const tokens = estimateTokens(body);
  if (lines <= ADVISED_LINES && tokens <= ADVISED_TOKENS) return [];
  const offset = Math.min(passed, Math.floor((body.length * ADVISED_TOKENS) / tokens));
  const message = `The body has ${lines} lines and about ${tokens} tokens. The advice is at most ${ADVISED_LINES} and ${ADVISED_TOKENS}.`;
  const hint = 'Move detail to supporting files, which are read only when needed.';
  return [
    { code: 'long-body', message, hint, line: locator(text)(text.length - body.length + offset).line, column: 1 },
  ];
}
