import MarkdownIt, { type Env, type Token } from 'markdown-it';

export interface Link {
  /** The link's text, or an image's alternative text. */
  name: string;
  /** Relative, decoded, and without `./`, query or fragment. */
  path: string;
  /** Where the destination is typed, or else where its paragraph starts. */
  offset: number;
}

/** The start of an inline link's or a definition's destination, unless that is a URL, an anchor or absolute. */
const MAY_BE_RELATIVE =
  /(?:\]\(|\]:(?<=^[ >]{0,9}\[[^[\]]{1,999}\]:))[ \t]{0,8}(?![ \t]|<?(?:[a-z][a-z\d+.-]{0,30}:|[#/]))([^\s<>()\\&]{1,999}(?=[\s)]))?/gim;
const HEADING_OR_FENCE = /(?:^|\n)(?:#{1,6} |[ *-]{0,8}(`{3,}|~{3,})(.*))/g;
const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[#?/]|$)/i;

// Skills wrap their prose in XML-like tags, which as HTML blocks would hide the links inside.
const markdown = new MarkdownIt('commonmark', { html: false });
markdown.normalizeLink = (destination) => destination;

/** A destination as a file's path. */
export function pathOf(destination: string): string {
  const path = destination.replace(/[?#][^]*/, '').replace(/^(?:\.\/)+/, '');
  return markdown.utils.lib.mdurl.decode(path, '');
}

/** Whether a text may hold a wanted link, by its look alone. A destination that is not plain always may. */
function mayLink(text: string, isWanted: (path: string) => boolean): boolean {
  for (const [, plain] of text.matchAll(MAY_BE_RELATIVE)) if (!plain || isWanted(pathOf(plain))) return true;
  return false;
}

/** The relative links and images of a Markdown text, in order. Code holds none. A narrow `isWanted` saves time. */
export function relativeLinks(text: string, isWanted = (_path: string) => true): Link[] {
  if (!mayLink(text, isWanted)) return [];
  // A definition serves the whole text. Without one, only the sections that look promising are parsed.
  const starts = text.includes(']:') ? [0] : sectionStarts(text);
  return starts.flatMap((start, index) => {
    const section = text.slice(start, starts[index + 1]);
    return mayLink(section, isWanted) ? linksOfSection(section, start, isWanted) : [];
  });
}

/** A heading at the margin ends every block before it, unless it is in fenced code. */
function sectionStarts(text: string): number[] {
  const starts = [0];
  let fence = '';
  for (const { 1: mark, 2: info, index } of text.matchAll(HEADING_OR_FENCE)) {
    if (!mark && !fence && index > 0) starts.push(index + 1);
    else if (mark && !fence) fence = info.includes('`') ? '' : mark;
    else if (mark?.startsWith(fence) && !info.trim()) fence = '';
  }
  return starts;
}

function linksOfSection(text: string, offset: number, isWanted: (path: string) => boolean): Link[] {
  const blocks: Token[] = [];
  const env: Env = {};
  markdown.block.parse(text.replace(/\r\n?/g, '\n'), markdown, env, blocks);
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];

  const links: Link[] = [];
  for (const { type, content, map } of blocks) {
    // Inline parsing is most of the cost, so it is spent only where it can find something.
    if (type !== 'inline' || !map || (env.references ? !content.includes('[') : !mayLink(content, isWanted))) continue;
    const tokens: Token[] = [];
    markdown.inline.parse(content, markdown, env, tokens);
    const start = lineStarts[map[0]];
    const typed = text.slice(start, lineStarts[map[1]]);
    let searched = 0;
    for (const [index, token] of tokens.entries()) {
      const destination = String(token.attrGet(token.type === 'image' ? 'src' : 'href') ?? '');
      if (NOT_RELATIVE.test(destination) || !isWanted(pathOf(destination))) continue;
      const found = typed.indexOf(`](${destination}`, searched);
      if (found >= 0) searched = found + 2;
      links.push({
        name: textOf(tokens, index),
        path: pathOf(destination),
        offset: offset + start + (found < 0 ? 0 : searched),
      });
    }
  }
  return links;
}

function textOf(tokens: Token[], index: number): string {
  let text = tokens[index].content;
  for (let next = index + 1; tokens[index].type === 'link_open' && tokens[next].type !== 'link_close'; next++) {
    text += tokens[next].type === 'softbreak' ? ' ' : tokens[next].content;
  }
  return text.trim();
}
