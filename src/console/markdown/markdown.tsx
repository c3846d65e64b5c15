import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChildren, Fragment, h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { bytes } from '../parts/numbers.ts';
import { type Home, Image, Link } from './links.tsx';

/** A longer text is shown in full only on request, since laying it out takes seconds. */
const FIRST_CHARACTERS = 200_000;
/** Emphasis nests without limit, and rendering recurses. */
const DEEPEST = 40;
/** Each is a request, which counts against the reader's rate limit. Later ones are links. */
const MOST_PICTURES = 20;

interface Rendering {
  home: Home;
  /** How many have been met so far. */
  pictures: number;
}

const parser = new MarkdownIt({ html: false });

/** Tokens become elements one by one: no part of a skill's text is ever parsed as HTML. */
export function Markdown({ text, home }: { text: string; home: Home }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? text : text.slice(0, FIRST_CHARACTERS);
  const tokens = useMemo(() => parser.parse(shown, {}), [shown]);
  const elements = useMemo(() => elementsOf(tokens, { home, pictures: 0 }), [tokens, home.files]);
  return (
    <div class="markdown">
      {elements}
      {shown.length < text.length && <button onClick={() => setWhole(true)}>Show all {bytes(text.length)}</button>}
    </div>
  );
}

function elementsOf(tokens: Token[], rendering: Rendering): ComponentChildren[] {
  const open: { token?: Token; children: ComponentChildren[] }[] = [{ children: [] }];
  let skipped = 0;
  for (const token of tokens) {
    if (token.nesting !== 0 && (skipped > 0 || (token.nesting > 0 && open.length > DEEPEST))) skipped += token.nesting;
    else if (token.nesting > 0) open.push({ token, children: [] });
    else if (token.nesting === 0) open.at(-1)!.children.push(leafOf(token, rendering));
    else {
      const closed = open.pop()!;
      open.at(-1)!.children.push(parentOf(closed.token!, closed.children, rendering.home));
    }
  }
  return open[0].children;
}

function parentOf(token: Token, children: ComponentChildren[], home: Home): ComponentChildren {
  const { tag, hidden } = token;
  if (hidden) return h(Fragment, null, children);
  if (tag === 'a') return h(Link, { to: String(token.attrGet('href')), home, children });
  if (tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  if (tag === 'table') return <table tabIndex={0}>{children}</table>;
  if (tag === 'th' || tag === 'td') return h(tag, { class: String(token.attrGet('style')).split(':')[1] }, children);
  // One level down, below the skill's own name.
  return h(/^h[1-5]$/.test(tag) ? `h${Number(tag[1]) + 1}` : tag, null, children);
}

function leafOf(token: Token, rendering: Rendering): ComponentChildren {
  switch (token.type) {
    case 'inline':
      return elementsOf(token.children!, rendering);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{token.content}</pre>;
    case 'image':
      return (
        <Image
          from={String(token.attrGet('src'))}
          alt={token.content}
          home={rendering.home}
          mayLoad={rendering.pictures++ < MOST_PICTURES}
        />
      );
    case 'softbreak':
      return ' ';
    case 'hardbreak':
    case 'hr':
      return h(token.tag, null);
    default:
      return token.content;
  }
}
