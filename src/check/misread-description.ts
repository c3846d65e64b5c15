import { fieldPosition } from '../format/read-document.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Observation } from './finding.ts';

const code = 'misread-description';
/** What `"C:\notes"` or `"C:\temp"` becomes: a drive, and then the control character of an escape. */
const ESCAPED_PATH = /\b[A-Z]:\p{Cc}/u;
const TYPED_PATH = /^description:\s+"[^"]*?\b[A-Z]:\\[0abefnrtvN]/m;

/** Valid YAML that every host reads alike, but most likely not as its author meant. */
export function misreadDescription(reading: Reading): Observation[] {
  const { header, text, fences } = reading;
  if (!header) return [];
  if (ESCAPED_PATH.test(header.description) && TYPED_PATH.test(text.slice(0, fences!.end))) {
    const message = 'Between double quotes, YAML takes the backslashes of this path for escapes, so letters are lost.';
    return [{ code, message, hint: 'Use single quotes.', ...fieldPosition(reading, 'description') }];
  }
  const keys = Object.keys(header.fields);
  const next = keys[keys.indexOf('description') + 1];
  if (!next?.includes(' ')) return [];
  const message = `YAML takes "${next}:" for a field, so agents do not see this line as part of the description.`;
  const hint = 'Indent the line, and quote the whole description.';
  return [{ code, message, hint, ...fieldPosition(reading, next, 'key') }];
}
