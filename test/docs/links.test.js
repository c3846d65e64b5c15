import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { links, pages, repository } from './pages.js';

/** As GitHub makes them. */
function anchorsOf({ tokens }) {
  return tokens
    .filter((_, at) => tokens[at - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, '')
        .replaceAll(' ', '-'),
    );
}

it('has no dead link or anchor', () => {
  const dead = links.filter(({ to, anchor }) => {
    const page = pages.find(({ path }) => path === to);
    return !existsSync(join(repository, to)) || (page && anchor && !anchorsOf(page).includes(anchor));
  });
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(50);
  expect(dead).toEqual([]);
});

it('leads from the README to every page in docs/', () => {
  const listed = links.filter(({ from }) => from === 'README.md').map(({ to }) => to);
  expect(pages.map(({ path }) => path).filter((path) => path.startsWith('docs/') && !listed.includes(path))).toEqual(
    [],
  );
});
