import { applyEdits } from '../fault.ts';
import { isMapping, parseYaml } from '../yaml.ts';
import { type Field, outline, valueOffset } from './outline.ts';
import { unquote } from './quote.ts';
import { holdsSentences, repairProse } from './repair-prose.ts';
import { type Repair, repairValue } from './repair-value.ts';

/** Below this depth a broken block is read as text. Each level parses its block again. */
const DEEPEST_REPAIR = 6;

/** Repairs a header that YAML refuses. Each field is tried alone, so one fault never changes its neighbours. */
export function repairFields(text: string, topLevel: Field[]): Repair[] {
  const anchors = new Set(text.match(/(?<=\s&)[\w-]+/g));

  function parses(yaml: string): boolean {
    const margin = ' '.repeat(yaml.search(/[^ ]/));
    const aliases = (yaml.match(/(?<=\*)[\w-]+/g) ?? []).filter((name) => anchors.has(name));
    const standIns = `${yaml[margin.length] === '-' ? '-' : '"":'} [${aliases.map((name) => `&${name} x`).join()}]`;
    const { value } = parseYaml(aliases.length > 0 ? `${margin}${standIns}\n${yaml}` : yaml);
    return isMapping(value) || Array.isArray(value);
  }

  function repairBlock(fields: Field[], depth: number): Repair[] {
    const lastOf = new Map(fields.map((field) => [field.key, field]));
    return fields.flatMap((field) => {
      if (field.key === undefined) return ignored(text, field.start, field.end);
      const last = lastOf.get(field.key)!;
      return field.key === '-' || last === field ? repairField(field, depth) : repeated(text, field, last, depth);
    });
  }

  function repairField(field: Field, depth: number): Repair[] {
    const { start, end, stray } = field;
    const colon = mistypedColon(text, field);
    const parsesWith = (repairs: Repair[], upTo = end) => {
      const edits = repairs.flatMap((repair) => repair.edits);
      const shifted = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
      return parses(applyEdits(text.slice(start, upTo), shifted));
    };
    const isValid = parsesWith(colon);
    const value = valueOffset(text, field);
    const isBlock = /^[ \t]*(?:#.*)?[\r\n]/.test(text.slice(field.valueStart, end));

    // Unindented lines continue a sentence or an unfinished value. After anything else they belong to no field.
    if (!isValid && stray !== undefined && stray > value && !holdsSentences(field) && !/[|>]/.test(text[value])) {
      const kept = { ...field, end: start + text.slice(start, stray).trimEnd().length, stray: undefined };
      if (isBlock || parsesWith(colon, kept.end)) return [...repairField(kept, depth), ignored(text, stray, end)];
    }
    const prose = depth === 0 ? repairProse(text, field, isValid) : undefined;
    if (prose || isValid) return [...colon, ...(prose ?? [])];

    const children = isBlock && depth < DEEPEST_REPAIR ? outline(text, field.valueStart, end) : [];
    if (children[0]?.key === undefined) return [...colon, ...repairValue(text, field)];
    const inner = [...colon, ...repairBlock(children, depth + 1)];
    if (parsesWith(inner)) return inner;
    return [...colon, ...repairValue(text, field).map((repair) => ({ ...repair, isGuess: true }))];
  }

  return [...strayIndent(topLevel), ...repairBlock(topLevel, 0)];
}

/** A first field that is indented when the next is not. */
function strayIndent([first, second]: Field[]): Repair[] {
  if (!first?.key || !second || first.indent <= second.indent) return [];
  const message = `"${first.key}" is indented further than the next field.`;
  const edits = [{ start: first.start, end: first.start + first.indent - second.indent, text: '' }];
  return [{ code: 'invalid-yaml', message, hint: 'Indent the fields alike.', offset: first.start, edits }];
}

/** `key:value`, a full-width colon, or a special space after the colon. */
function mistypedColon(text: string, { key, keyEnd, valueStart, end }: Field): Repair[] {
  if (key === '-' || /^ *:(?:[ \t\r\n]|$)/.test(text.slice(keyEnd, end))) return [];
  const gap = /^[^\S\r\n]*/.exec(text.slice(valueStart, end))![0];
  const message = `"${key}" is not followed by a colon and a plain space.`;
  const edits = [{ start: keyEnd, end: valueStart + gap.length, text: ': ' }];
  return [{ code: 'invalid-yaml', message, hint: `Write "${key}: ".`, offset: keyEnd, edits }];
}

function ignored(text: string, start: number, end: number): Repair {
  return {
    code: 'invalid-yaml',
    message: 'This text in the header belongs to no field, and is ignored.',
    hint: 'Move it below the closing "---", or make it a field.',
    offset: start,
    edits: [{ start, end, text: '' }],
    isStray: true,
  };
}

/** The last of a repeated key wins, except for a name or a description, where nobody can tell which is meant. */
function repeated(text: string, field: Field, last: Field, depth: number): Repair {
  const [first, second] = [field, last].map(({ valueStart, end }) => unquote(text.slice(valueStart, end).trim()));
  const isAmbiguous = first !== second && depth === 0 && (field.key === 'name' || field.key === 'description');
  const lineEnd = field.end + /^[^\r\n]*(?:\r\n?|\n)/.exec(text.slice(field.end))![0].length;
  return {
    code: isAmbiguous ? 'ambiguous-field' : 'invalid-yaml',
    severity: isAmbiguous ? 'error' : 'warning',
    message: `"${field.key}" is given more than once${first === second ? '' : ', with different values'}.`,
    hint: 'Keep one of them.',
    offset: field.start + field.indent,
    edits: [{ start: field.start, end: lineEnd, text: '' }],
    isGuess: first !== second || /\s#/.test(text.slice(field.start, field.end)),
  };
}
