const FENCE = /(?:^|[\r\n])[ \t>]{0,16}(?:(?:[-*+]|\d{1,3}\.) )?(`{3,}|~{3,})([^\r\n]*)/g;
/** How far the search for the start of a line, a link or a list goes back. It keeps the work linear. */
export const REACH = 1000;

/** Tells whether an offset of a Markdown text is in code: fenced, indented, or a span on its line. */
export function codeFinder(text: string): (offset: number) => boolean {
  const languageAt = fencedBlockFinder(text);
  return (offset) => {
    if (languageAt(offset) !== undefined) return true;
    const before = text.slice(Math.max(0, offset - REACH), offset);
    const line = before.slice(before.lastIndexOf('\n') + 1);
    return (
      (/^(?: {4}|\t)/.test(line) && endsInIndentedCode(before)) || isInSpan(line, text.slice(offset, offset + REACH))
    );
  };
}

/** Gives the language of the fenced block that an offset is in, which may be empty. Rising offsets take one pass. */
export function fencedBlockFinder(text: string): (offset: number) => string | undefined {
  const edges = fenceEdges(text);
  let passed = 0;
  return (offset) => {
    if (edges[passed - 1]?.index > offset) passed = 0;
    while (edges[passed]?.index <= offset) passed++;
    return passed % 2 === 1 ? edges[passed - 1].info.trim().split(' ', 1)[0] : undefined;
  };
}

/** Where fenced code starts and ends, in turn. */
function fenceEdges(text: string): { index: number; info: string }[] {
  const edges = [];
  let fence = '';
  for (const { 1: mark, 2: info, index } of text.matchAll(FENCE)) {
    if (fence ? !mark.startsWith(fence) || info.trim() : mark[0] === '`' && info.includes('`')) continue;
    fence = fence ? '' : mark;
    edges.push({ index, info });
  }
  return edges;
}

/** Indented lines are code after a blank line, unless they continue a list. */
function endsInIndentedCode(before: string): boolean {
  const lines = before.split('\n');
  const parent = lines.findLastIndex((line) => /^ {0,3}\S/.test(line));
  return parent >= 0 && !lines[parent + 1]?.trim() && !/^(?: |[-*+]\s|\d+[.)]\s)/.test(lines[parent]);
}

function isInSpan(line: string, rest: string): boolean {
  if (!line.includes('`')) return false;
  const runs = line.match(/`+/g)!;
  const later: string[] = rest.split('\n', 1)[0].match(/`+/g) ?? [];
  for (let open = 0; open < runs.length; open++) {
    const close = runs.indexOf(runs[open], open + 1);
    if (close >= 0) open = close;
    else if (later.includes(runs[open])) return true;
  }
  return false;
}
