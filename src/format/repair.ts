import { applyEdits, type Edit, type Fault, locator } from './fault.ts';
import { type Field, outline, valueOffset } from './outline.ts';
import { repairProse } from './repair-prose.ts';
import { type Repair, repairValue } from './repair-value.ts';
import { isMapping, parseYaml } from './yaml.ts';

/** Below this depth a broken block is read as text. Each level parses its block again. */
const DEEPEST_REPAIR = 6;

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
  const repairs = repairBlock(text, outline(text, start, text.length), isValid && indents.length === 0, 0);
  const locate = locator(text);
  const faults = repairs.map(({ offset, edits, isLossy, ...fault }): Fault => ({
    severity: 'warning',
    ...fault,
    ...locate(offset),
    // These offsets hold only once the indentation is mended.
    edits: isLossy ? undefined : indents.length > 0 ? indents : edits,
  }));
  if (indents.length > 0) faults.unshift(oddIndent(head, indents));
  const edits = repairs.flatMap((repair) => repair.edits);
  return { yaml: applyEdits(text, edits).slice(start), faults };
}

function oddIndent(head: string, edits: Edit[]): Fault {
  const message = 'The header is indented with tabs or special spaces, which YAML forbids.';
  const position = locator(head)(edits[0].start);
  return { code: 'invalid-yaml', severity: 'warning', message, hint: 'Indent with spaces.', ...position, edits };
}

function repairBlock(text: string, fields: Field[], isValid: boolean, depth: number): Repair[] {
  const lastOf = new Map(fields.map((field) => [field.key, field]));
  const anchors = new Set(text.match(/(?<=\s&)[\w-]+/g));
  const parses = (yaml: string): boolean => {
    // A field is tried alone, so the anchors that it refers to need stand-ins.
    const used = (yaml.match(/(?<=\*)[\w-]+/g) ?? []).filter((name) => anchors.has(name));
    const indent = ' '.repeat(yaml.search(/[^ ]/));
    const standIns =
      used.length > 0
        ? `${indent}${yaml[indent.length] === '-' ? '-' : '"":'} [${used.map((name) => `&${name} x`).join()}]\n`
        : '';
    const { value } = parseYaml(standIns + yaml);
    return isMapping(value) || Array.isArray(value);
  };

  const repairField = (field: Field): Repair[] => {
    const { key, start, end, keyEnd, valueStart, stray } = field;
    if (key === undefined) return isValid ? [] : [ignored(text, start, end)];
    const last = lastOf.get(key) ?? field;
    if (!isValid && key !== '-' && last !== field) return [repeated(text, field, last, depth)];
    if (!isValid && key !== '-' && !/^ *:(?:[ \t\r\n]|$)/.test(text.slice(keyEnd, end))) {
      const colon = { start: keyEnd, end: valueOffset(text, field), text: ': ' };
      const message = `"${key}" is not followed by a colon and a plain space.`;
      const own = { code: 'invalid-yaml', message, hint: `Write "${key}: ".`, offset: keyEnd, edits: [colon] };
      const value = text.slice(colon.end, end);
      const isSound = parses(`${text.slice(start, keyEnd)}: ${value}`);
      return [
        own,
        ...((depth === 0 && repairProse(text, field, isSound)) || (isSound ? [] : repairValue(text, field))),
      ];
    }
    const isSound = isValid || parses(text.slice(start, end));
    const prose = depth === 0 && repairProse(text, field, isSound);
    if (prose || isSound) return prose || [];
    const isBlock = /^[ \t]*(?:#.*)?[\r\n]/.test(text.slice(valueStart, end));
    if (stray !== undefined && stray > valueOffset(text, field) && (isBlock || hasGap(text, stray))) {
      const kept = { ...field, end: start + text.slice(start, stray).trimEnd().length, stray: undefined };
      lastOf.set(key, kept);
      return [...repairField(kept), ignored(text, stray, end)];
    }
    const children = isBlock ? outline(text, valueStart, end) : [];
    if (children[0]?.key === undefined || depth >= DEEPEST_REPAIR) return repairValue(text, field);
    const inner = repairBlock(text, children, false, depth + 1);
    const edits = inner.flatMap((repair) => repair.edits);
    const shifted = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    if (parses(applyEdits(text.slice(start, end), shifted))) return inner;
    return repairValue(text, field).map((repair) => ({ ...repair, isLossy: true }));
  };
  return fields.flatMap(repairField);
}

/** Whether a blank line comes just before the line at `offset`. */
function hasGap(text: string, offset: number): boolean {
  return /(?:\n\r?\n|\r\r)$/.test(text.slice(offset - 3, offset));
}

function commentOut(text: string, start: number, end: number): Edit {
  return { start, end, text: text.slice(start, end).replace(/[^\r\n]+/g, '#') };
}

function ignored(text: string, start: number, end: number): Repair {
  return {
    code: 'invalid-yaml',
    message: 'This text in the header belongs to no field, and is ignored.',
    hint: 'Move it below the closing "---", or make it a field.',
    offset: start,
    edits: [commentOut(text, start, end)],
    isLossy: true,
  };
}

/** The last of a repeated key wins, except that nobody can tell which name or description is meant. */
function repeated(text: string, field: Field, last: Field, depth: number): Repair {
  const [first, second] = [field, last].map(({ valueStart, end }) => {
    const typed = text.slice(valueStart, end);
    return JSON.stringify(typed.includes('*') ? typed.trim() : (parseYaml(`_:${typed}`).value ?? typed.trim()));
  });
  const isAmbiguous = first !== second && depth === 0 && (field.key === 'name' || field.key === 'description');
  const lineEnd = field.end + (/^[^\r\n]*(?:\r\n?|\n)/.exec(text.slice(field.end, last.start))?.[0].length ?? 0);
  return {
    code: isAmbiguous ? 'ambiguous-field' : 'invalid-yaml',
    ...(isAmbiguous && { severity: 'error' }),
    message: `"${field.key}" is given more than once${first === second ? '' : ', with different values'}.`,
    hint: 'Keep one of them.',
    offset: field.start + field.indent,
    edits: [{ start: field.start, end: lineEnd, text: '' }],
    isLossy: first !== second || text.slice(field.start, field.end).includes('#'),
  };
}
