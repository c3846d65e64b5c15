// Links in the console, and where they and the Back button leave the reader.
import { describe, expect, it } from 'vitest';
import { manySkills } from '../support/catalog.js';
import { skillText } from '../support/folders.js';
import { focused, open, PHONE, texts } from './browser.js';

const filler = 'Ebb and flood.\n\n'.repeat(200);
const body = `[Spring](notes/table.md#spring-tides-1) [Down](#the-end)

\`notes/table.md\` \`notes/\` \`\${CLAUDE_SKILL_DIR}/notes/table.md\` \`notes\` \`gone.md\` [folder](./notes)
[knots](../knots/SKILL.md) \`../knots/ropes.md\` [nowhere](../nope/SKILL.md)

${filler}## The end

[The table](notes/table.md)

${filler}`;
const files = {
  'tides/SKILL.md': skillText('tides', 'Predicts water. '.repeat(60), { body }),
  'tides/notes/table.md': `# Table\n\n## Spring tides\n\n${filler}## Spring \`tides\`\n\nHigher.\n\n${filler}`,
  ...Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`tides/ports/${n + 10}.md`, `Port ${n + 10}.`])),
  'knots/SKILL.md': skillText('knots'),
  'knots/ropes.md': 'Hemp.',
};

const isInView = (locator) =>
  expect.poll(() =>
    locator.evaluate((element) => {
      const { left, top, height } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(left + 2, top + height / 2));
    }),
  );

describe.each([
  ['a desktop', undefined, 'click'],
  ['a phone', PHONE, 'tap'],
])('on %s', (_, browsing, press) => {
  const follow = (page, name) => page.getByRole('link', { name, exact: true })[press]();

  it('opens a linked file at its top, ready for PageDown, and goes Back to the link', async () => {
    const { page } = await open(files, { browsing, hash: '#/skills?skill=tides' });
    await follow(page, 'The table');
    await isInView(page.locator('.markdown h2', { hasText: 'Table' })).toBe(true);
    await expect.poll(() => page.evaluate(() => document.activeElement.className)).toBe('pane');
    await page.keyboard.press('PageDown');
    await expect.poll(() => page.locator('.pane').evaluate((pane) => pane.scrollTop)).toBeGreaterThan(300);
    await page.reload();
    await expect.poll(() => page.locator('.pane').evaluate((pane) => pane.scrollTop)).toBeGreaterThan(300);
    await page.goBack();
    await focused(page).toBe('The table');
    await isInView(page.getByRole('link', { name: 'The table' })).toBe(true);
  });

  it('opens the section that a link names, in another file or in the same', async () => {
    const { page } = await open(files, { browsing, hash: '#/skills?skill=tides' });
    await follow(page, 'Spring');
    await isInView(page.getByText('Higher.')).toBe(true);
    await page.reload();
    await isInView(page.getByText('Higher.')).toBe(true);
    await page.goBack();
    await follow(page, 'Down');
    await focused(page).toBe('The end');
    await isInView(page.getByRole('link', { name: 'The table' })).toBe(true);
    await page.getByRole('link', { name: 'Down' }).press('Enter');
    await focused(page).toBe('The end');
    await isInView(page.getByRole('link', { name: 'The table' })).toBe(true);
  });

  it('scrolls with PageDown the skill that Enter has opened', async () => {
    const { page } = await open(files, { browsing });
    await page.getByRole('searchbox').fill('tides');
    await page.keyboard.press('Enter');
    await page.locator('.markdown').waitFor();
    await page.keyboard.press('PageDown');
    await expect.poll(() => page.locator('.pane').evaluate((pane) => pane.scrollTop)).toBeGreaterThan(300);
  });

  it('shows which host is chosen', async () => {
    const { page } = await open(files, { browsing, hash: '#/connect?host=goose' });
    await isInView(page.getByRole('link', { name: 'Goose' })).toBe(true);
  });

  it('goes Back to the row in Files, in Problems and in the list', async () => {
    const misnamed = Object.keys(manySkills(300)).map((path, n) => [path, skillText(`other-${n + 100}`)]);
    const catalog = { ...files, ...Object.fromEntries(misnamed) };
    const { page } = await open(catalog, { browsing, hash: '#/skills?skill=tides&tab=files' });
    async function thereAndBack(link) {
      const text = await link.textContent();
      await link[press]();
      await page.locator('.file pre, .markdown, article .finding').first().waitFor();
      await page.goBack();
      await focused(page).toBe(text);
      await isInView(link).toBe(true);
    }
    await thereAndBack(page.locator('.files a', { hasText: 'ports/80.md' }));
    await page.goto(new URL('#/problems?code=name-mismatch&offset=100', page.url()).href);
    await thereAndBack(page.locator('.finding .where a').nth(40));
    await page.goto(new URL('#/skills', page.url()).href);
    await page.locator('.row').first().press('End');
    await thereAndBack(page.locator('.row', { hasText: 'other-390' }));
  });
});

it('makes links of paths in backticks, folders and sibling skills, where they exist', async () => {
  const { page } = await open(files, { hash: '#/skills?skill=tides' });
  await texts(page, '.markdown p:nth-child(2) a').toEqual([
    'notes/table.md',
    'notes/',
    '${CLAUDE_SKILL_DIR}/notes/table.md',
    'folder',
    'knots',
    '../knots/ropes.md',
  ]);
  for (const [name, selector, text] of [
    ['folder', '.files span', 'notes/table.md'],
    ['knots', 'article h1', 'knots'],
    ['../knots/ropes.md', '.file .markdown', 'Hemp.'],
  ]) {
    await page.locator('.markdown').getByRole('link', { name, exact: true }).click();
    await texts(page, selector).toEqual([text]);
    await page.goBack();
  }
});
