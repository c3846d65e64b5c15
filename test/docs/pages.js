import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import MarkdownIt from 'markdown-it';

export const repository = join(import.meta.dirname, '../..');

const markdown = new MarkdownIt({ html: true });

/** Every page of the manual, with its path from the repository's root and its tokens, the inline ones included. */
export const pages = ['.', 'docs']
  .flatMap((folder) => readdirSync(join(repository, folder)).map((name) => (folder === '.' ? name : `docs/${name}`)))
  .filter((path) => path.endsWith('.md'))
  .map((path) => {
    const text = readFileSync(join(repository, path), 'utf8');
    return { path, text, tokens: markdown.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]) };
  });

/** Every link within the repository. */
export const links = pages.flatMap(({ path: from, tokens }) =>
  tokens
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((target) => target !== null && !URL.canParse(target))
    .map((target) => {
      const [file, anchor] = decodeURI(target).split('#');
      return { from, to: file ? posix.join(posix.dirname(from), file) : from, anchor };
    }),
);

/** The fenced blocks in any of `languages`. */
export function blocksIn(...languages) {
  return pages.flatMap(({ path, tokens }) =>
    tokens
      .filter(({ type, info }) => type === 'fence' && languages.includes(info))
      .map(({ content, map }) => ({ place: `${path}:${map[0] + 1}`, code: content })),
  );
}

/** Whether a sample needs a framework or the sandbox, and so is left to the interop tests. */
export const needsPeers = ({ place }) => /^docs\/(integrations|workspace)\.md/.test(place);
