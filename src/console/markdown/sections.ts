import type { Token } from 'markdown-it';

const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const ANCHOR = /\b(?:id|name)=["']?([\w.-]+)|\{#([\w.-]+)\}/g;

/** The token that opens the block which `#name` leads to: a heading, or a block with an anchor of that name. */
export function sectionNamed(name: string | undefined, tokens: Token[]): Token | undefined {
  if (!name) return undefined;
  const blocks = tokens.flatMap((token, at) => (token.type === 'inline' ? { opening: tokens[at - 1], token } : []));
  const headings = (wanted: string) =>
    blocks.filter(({ opening, token }) => {
      const shown = token.children!.map(({ content }) => content).join('');
      return opening.type === 'heading_open' && letters(shown) === letters(wanted);
    });
  // The second heading of one text is "#text-1".
  const [, repeated = name, nth = 0] = /^(.+)-(\d+)$/.exec(name) ?? [];
  const anchored = () =>
    blocks.find(({ token }) =>
      [...token.content.matchAll(ANCHOR)].some(([, html, braced]) => (html ?? braced) === name),
    );
  return (headings(name)[0] ?? headings(repeated)[Number(nth)] ?? anchored())?.opening;
}
