/** One key or list item of a YAML block, found by its lines alone, so that broken YAML has an outline too. */
export interface Field {
  /** `-` for a list item. Undefined for text that comes before any key. */
  key: string | undefined;
  indent: number;
  /** The start of its first line. */
  start: number;
  /** Where the colon should be. */
  keyEnd: number;
  /** Just after the colon or dash. */
  valueStart: number;
  /** The end of its last line, blank lines and comments after it aside. */
  end: number;
  /** The first line that should be indented under it and is not. */
  stray?: number;
}

const LINE = /[^\r\n]+/g;
/** A quoted or plain key with its colon, one word with a mistyped colon, or a dash. */
const KEY =
  /^(?:(["'])(.*?)\1(?= *:)|[\p{L}\p{N}_$][\p{L}\p{N}_$./ -]*(?=:(?:\s|$))|[a-z][\w-]*(?=:(?!\/\/)|：)|-(?=\s|$))/u;

/** The fields between two offsets, at the depth of the first one. */
export function outline(text: string, start: number, end: number): Field[] {
  const fields: Field[] = [];
  for (const { 0: line, index } of text.slice(start, end).matchAll(LINE)) {
    const indent = line.search(/\S/);
    const last = fields.at(-1);
    const deeper = last !== undefined && indent > last.indent;
    // An indented `#word` may be the wrapped rest of a sentence.
    if (indent < 0 || (line[indent] === '#' && !(deeper && /\S/.test(line.charAt(indent + 1))))) continue;
    const lineStart = start + index;
    const lineEnd = lineStart + line.trimEnd().length;
    const match = deeper ? null : KEY.exec(line.slice(indent));
    const isItemOfLast = match?.[0] === '-' && last?.key !== '-';
    if (last && (!match || isItemOfLast)) {
      const opensList = isItemOfLast && /^[ \t]*[\r\n#]/.test(text.slice(last.valueStart, last.end + 1));
      if (!deeper && !opensList) last.stray ??= lineStart;
      last.end = lineEnd;
      continue;
    }
    const keyEnd = lineStart + indent + (match?.[0].length ?? 0);
    const key = match?.[2] ?? match?.[0].trimEnd();
    const valueStart = match && key !== '-' ? keyEnd + text.slice(keyEnd, lineEnd).search(/[:：]/) + 1 : keyEnd;
    fields.push({ key, indent, start: lineStart, keyEnd, valueStart, end: lineEnd });
  }
  return fields;
}

/** The offset of the first character of a field's value. */
export function valueOffset(text: string, { valueStart, end }: Field): number {
  return end - text.slice(valueStart, end).trimStart().length;
}
