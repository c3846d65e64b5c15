import { applyEdits, type Edit, type Fault, locator } from '../fault.ts';
import { outline } from './outline.ts';
import { repairFields } from './repair-fields.ts';
import { repairProse } from './repair-prose.ts';

const ODD_INDENT = /(?<=[\r\n])[\t\u00a0\u3000][ \t\u00a0\u3000]*(?=\S)/g;

/**
 * Rewrites a header as the valid YAML that its author meant, with a fault for each change.
 * `head` is the file up to its closing fence, and the YAML begins at `start`. In valid YAML only prose is looked at.
 */
export function repairHeader(head: string, start: number, isValid: boolean): { yaml: string; faults: Fault[] } {
  const indents = Array.from(head.matchAll(ODD_INDENT), ({ 0: space, index }) => ({
    start: index,
    end: index + space.length,
    text: space.replaceAll('\t', '  ').replace(/[^ ]/g, ' '),
  })).filter((edit) => edit.start >= start);
  const text = applyEdits(head, indents);
  const fields = outline(text, start, text.length);
  const repairs =
    isValid && indents.length === 0
      ? fields.flatMap((field) => repairProse(text, field, true) ?? [])
      : repairFields(text, fields);

  const hasStray = repairs.some((repair) => repair.isStray);
  const locate = locator(text);
  // One edit for all the lines, since every fault carries it.
  const reindent = indents.slice(0, 1).map(({ start }) => ({ start, end: head.length, text: text.slice(start) }));
  const faults = repairs.map(({ code, severity = 'warning', message, hint, offset, edits, isGuess }): Fault => ({
    code,
    severity,
    message,
    hint,
    ...locate(offset),
    // A repair's offsets are valid only once the indentation is fixed, so that fix comes first.
    edits: isGuess || hasStray ? undefined : indents.length > 0 ? reindent : edits,
  }));
  if (indents.length > 0) faults.unshift(oddIndent(head, reindent));
  const edits = repairs.flatMap((repair) => repair.edits);
  return { yaml: applyEdits(text, edits).slice(start), faults };
}

function oddIndent(head: string, edits: Edit[]): Fault {
  const message = 'The header is indented with tabs or special spaces, which YAML forbids.';
  const position = locator(head)(edits[0].start);
  return { code: 'invalid-yaml', severity: 'warning', message, hint: 'Indent with spaces.', ...position, edits };
}
