import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChildren, Fragment, h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { bytes } from '../parts/numbers.ts';
import { route } from '../state/route.ts';
import { CodeSpan, Image, Link } from './links.tsx';
import { sectionNamed } from './sections.ts';
import { type LinkBase, type LinkTargets, useLinkTargets } from './targets.ts';

/** A longer text is shown in full only on request, since laying it out takes seconds. */
const FIRST_CHARACTERS = 200_000;
/** Emphasis nests without limit, and rendering recurses. */
const DEEPEST = 40;
/** Each picture costs a request against the reader's rate limit, so further pictures are shown as links. */
const MOST_PICTURES = 20;

interface Rendering {
  targets: LinkTargets;
  /** The block that the address names as its section. */
  linked?: Token;
  /** How many pictures the text has had so far. */
  pictures: number;
}

const parser = new MarkdownIt({ html: false });

/** Tokens become elements one by one: no part of a skill's text is ever parsed as HTML. */
export function Markdown({ text, home }: { text: string; home: LinkBase }) {
  const [isWhole, setWhole] = useState(false);
  const { section } = route.value;
  const shown = isWhole || section ? text : text.slice(0, FIRST_CHARACTERS);
  const tokens = useMemo(() => parser.parse(shown, {}), [shown]);
  const targets = useLinkTargets(tokens, home);
  const elements = useMemo(
    () => elementsOf(tokens, { targets, linked: sectionNamed(section, tokens), pictures: 0 }),
    [tokens, targets, section],
  );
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
    else if (token.nesting === 0) {
      const isInLink = open.some((each) => each.token?.tag === 'a');
      open.at(-1)!.children.push(leafOf(token, rendering, isInLink));
    } else {
      const closed = open.pop()!;
      open.at(-1)!.children.push(parentOf(closed.token!, closed.children, rendering));
    }
  }
  return open[0].children;
}

function parentOf(token: Token, children: ComponentChildren[], { targets, linked }: Rendering): ComponentChildren {
  const { tag, hidden } = token;
  // Headings get no `id`, since a skill could use one to impersonate one of the page's own elements.
  const mark = token === linked ? { 'data-linked': true, tabIndex: -1 } : null;
  if (hidden) return mark ? h('span', mark, children) : h(Fragment, null, children);
  if (tag === 'a') return h(Link, { to: String(token.attrGet('href')), targets, children });
  if (tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  if (tag === 'table') return <table tabIndex={0}>{children}</table>;
  if (tag === 'th' || tag === 'td') return h(tag, { class: String(token.attrGet('style')).split(':')[1] }, children);
  // One level down, below the skill's own name.
  return h(/^h[1-5]$/.test(tag) ? `h${Number(tag[1]) + 1}` : tag, mark, children);
}

function leafOf(token: Token, rendering: Rendering, isInLink: boolean): ComponentChildren {
  switch (token.type) {
    case 'inline':
      return elementsOf(token.children!, rendering);
    case 'code_inline':
      return isInLink ? <code>{token.content}</code> : <CodeSpan text={token.content} targets={rendering.targets} />;
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{token.content}</pre>;
    case 'image':
      return (
        <Image
          from={String(token.attrGet('src'))}
          alt={token.content}
          targets={rendering.targets}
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
