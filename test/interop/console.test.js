// The console in Chromium. Every test also fails on a script error, a breach of the policy, or a request elsewhere.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openUsage } from '../../src/usage/index.ts';
import { consoleSite } from '../console/site.js';
import { serveCommand } from '../server/faces.js';
import { manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { peerEnv } from './peers.js';

let browser;

beforeAll(async () => {
  const executablePath = peerEnv.PATH.split(delimiter)
    .flatMap((each) => ['chromium', 'chromium-browser'].map((name) => join(each, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('There is no chromium on PATH.');
  const args = ['--disable-background-networking', '--disable-component-update', '--no-pings'];
  browser = await chromium.launch({ executablePath, args, env: { ...process.env, ...peerEnv } });
});

afterAll(() => browser?.close());

async function visit(url, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (sent) => new URL(sent.url()).origin === new URL(url).origin || faults.push(sent.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function open(files, { hash = '', browsing, ...options } = {}) {
  const root = folder(files);
  const site = await consoleSite(await opened(root, { watch: true }), options);
  return { root, site, page: await visit(`${site.url}${options.prefix ?? ''}/${hash}`, browsing) };
}

const texts = (page, selector) => expect.poll(() => page.locator(selector).allTextContents());
const focused = (page) =>
  expect.poll(() => page.evaluate(() => document.activeElement.id || document.activeElement.textContent));

const DOT = { base64: 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7' };
const harbour = {
  'tides/SKILL.md': skillText('tides', 'Predicts high and low water in a harbour.', {
    body: '# Tides\n\nRead [the table](./notes/März%20%231.md#top), not [this](%E4.md).\n\n![a dot](dot.gif)\n',
  }),
  'tides/notes/März #1.md': '| Day | Height |\n|---|--:|\n| 1 | 4.2 |\n',
  'tides/dot.gif': DOT,
  'knots/SKILL.md': skillText('knots', 'Ties a boat up in a harbour with the right knot.'),
  'weather/SKILL.md': skillText('weather', 'Reads a shipping forecast.'),
};

describe('searching', () => {
  it('shows scores, matched words and the decision as the user types', async () => {
    const { page } = await open(harbour);
    await texts(page, '.row strong').toEqual(['knots', 'tides', 'weather']);
    const box = page.getByRole('searchbox');
    await box.pressSequentially('predict high water in the harbour');
    await texts(page, '.row[href*=tides] .words .tag').toEqual(['predict', 'high', 'water', 'harbour']);
    await texts(page, '.decision strong').toEqual(['Routes to tides']);
    await texts(page, '.score').toEqual([expect.stringMatching(/^\d+\.\d\d$/), expect.stringMatching(/^\d\.\d\d$/)]);
    await box.fill('harbour');
    await texts(page, '.decision strong').toEqual(['No clear leader']);
    await box.fill('eath');
    await texts(page, '.decision strong, .row strong').toEqual(['No skill fits', 'weather']);
    await page.reload();
    expect(await box.inputValue()).toBe('eath');
  });

  it('works by keyboard alone', async () => {
    const { page } = await open(harbour);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.locator('.row').first().waitFor();
    await focused(page).toBe('search');
    await press('ArrowDown', 'End', 'ArrowUp', 'Enter');
    await texts(page, 'article h1').toEqual(['tides']);
    await press('Tab');
    await focused(page).toBe('Instructions');
    await press('Tab', 'Enter');
    await texts(page, '.files span').toEqual(['SKILL.md', 'dot.gif', 'notes/März #1.md']);
    await press('Escape');
    await focused(page).toBe('search');
    await page.keyboard.type('shipping forecast\n');
    await texts(page, 'article h1').toEqual(['weather']);
    await page.getByRole('link', { name: 'Connect' }).press('Enter');
    await texts(page, 'h1').toEqual(['Connect a host']);
    await press('/');
    await focused(page).toBe('search');
  });

  it('holds one page of a large catalog until the user scrolls', async () => {
    const { page } = await open(manySkills(250));
    const rows = page.locator('.row');
    await texts(page, '.list h2').toEqual(['250 skills']);
    for (const count of [100, 200, 250]) {
      await expect.poll(() => rows.count()).toBe(count);
      await rows.first().press('End');
    }
  });
});

it('follows edits, breakages and removals, and a server that comes back', async () => {
  const { page, root, site } = await open(harbour, { hash: '#/skills?skill=knots' });
  await texts(page, '.connection').toEqual(['Live']);
  writeFiles(root, { 'knots/SKILL.md': skillText('knots', 'Ties.', { body: 'Use a [bowline](gone.md).' }) });
  await texts(page, '.markdown').toEqual(['Use a bowline.']);
  await texts(page, '.tabs .warning').toEqual(['1']);
  writeFiles(root, { 'flags/SKILL.md': '---\nname: flags\n---\n' });
  await texts(page, '.top .count').toEqual(['1']);

  await site.stop();
  await texts(page, '.connection').toEqual(['Offline']);
  rmSync(join(root, 'knots'), { recursive: true });
  await site.start();
  await texts(page, '.row strong').toEqual(['tides', 'weather']);
  await texts(page, '[role=alert]').toEqual(['No skill is named "knots".']);
  await page.getByRole('link', { name: 'Problems' }).click();
  await texts(page, '.finding .where').toEqual(['flags/SKILL.md:1:1missing-description']);
});

it("keeps a hostile skill's text as text", async () => {
  const elsewhere = await consoleSite(await opened(folder()));
  const markup = `<img src="${elsewhere.url}/a.png" onerror="alert(1)"><script>alert(2)</script>`;
  const body = [
    markup,
    '[one](javascript:alert(3)) [two](JaVaScRiPt&#58;alert(4)) [three](data:text/html,x) <javascript:alert(5)>',
    `[four](${elsewhere.url.replace('http:', '')}/b) [five](/mcp) [six](vscode://open) [web](${elsewhere.url}/c)`,
    `![remote](${elsewhere.url}/d.png) ![own](evil.svg)`,
    `\`\`\`"><script>alert(6)</script>\n${markup}\n\`\`\``,
    `${'*a '.repeat(5000)}deep${' a*'.repeat(5000)}`,
  ].join('\n\n');
  const { page } = await open(
    {
      'evil/SKILL.md': skillText(`'${markup}'`, `'${markup}'`, { body, fields: `license: '${markup}'` }),
      'evil/evil.svg': `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(7)"><image href="${elsewhere.url}/e"/></svg>`,
      'evil/page.html': markup,
    },
    { hash: '#/skills?skill=evil' },
  );
  await texts(page, 'article h1, article .lead, .markdown > p:first-child').toEqual([markup, markup, markup]);
  await page.locator('.markdown img').waitFor();
  const attributes = (selector, name) => page.$$eval(selector, (all, key) => all.map((each) => each[key]), name);
  expect(await attributes('.markdown a', 'href')).toEqual([`${elsewhere.url}/c`]);
  expect(await attributes('main img', 'alt')).toEqual(['own']);
  expect(await page.textContent('.markdown')).toContain('deep');

  for (const [part, selector] of [
    ['file=page.html', '.file pre'],
    ['tab=header', '.fields'],
    ['tab=findings', '.finding'],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), `#/skills?skill=evil&${part}`);
    await texts(page, selector).toContainEqual(expect.stringContaining('<img src='));
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
  }
  expect(elsewhere.requests).toEqual([]);
});

it('bounds what one text can make the page do', async () => {
  const body = `${'![dot](dot.gif) '.repeat(500)}\n\n${'Many words. '.repeat(20_000)}The end.`;
  const files = { 'long/SKILL.md': skillText('long', 'Goes on.', { body }), 'long/dot.gif': DOT };
  const { page } = await open(files, { hash: '#/skills?skill=long' });
  await expect.poll(() => page.locator('.markdown img').count()).toBe(20);
  expect(await page.locator('.markdown a').count()).toBe(480);
  expect(await page.textContent('.markdown')).not.toContain('The end.');
  await page.getByText('Show all').click();
  await texts(page, '.markdown').toEqual([expect.stringContaining('The end.')]);
});

it('has a policy that would stop markup, should any get through', async () => {
  const site = await consoleSite(await opened(folder(harbour)));
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(site.url);
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>'))).rejects.toThrow(/TrustedHTML/);
});

it("asks for a token, sends it with every request, and keeps it for the tab, under a proxy's prefix", async () => {
  const gate = (c) => (c.req.header('authorization') === 'Bearer right' ? undefined : c.text('', 401));
  const { page, site } = await open(harbour, { gate, prefix: '/team', hash: '#/skills?skill=tides' });
  const signIn = async (token) => {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  };
  await signIn('wrong');
  await texts(page, '[role=alert]').toEqual([expect.stringContaining('refused that token')]);
  await signIn(' Bearer right ');
  await texts(page, '.connection').toEqual(['Live']);

  site.requests.length = 0;
  await page.reload();
  await expect.poll(() => page.getByAltText('a dot').evaluate((image) => image.naturalWidth)).toBe(1);
  await page.getByRole('link', { name: 'the table' }).click();
  await texts(page, '.file td').toEqual(['1', '4.2']);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(harbour['tides/notes/März #1.md']);
  await page.getByRole('link', { name: 'Connect' }).click();
  await texts(page, '.snippet pre').toContainEqual(expect.stringContaining(`${site.url}/team/mcp --token-env`));
  const asked = site.requests.filter(({ url }) => url.includes('/api/'));
  expect(asked.map(({ url }) => url)).toContain('/team/api/console/changes');
  expect(asked.filter(({ url, authorization }) => authorization !== 'Bearer right' || url.includes('right'))).toEqual(
    [],
  );
  expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });

  await page.getByLabel('Sign out').click();
  await page.getByLabel('Token').waitFor();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

it('is at the root of "serve --http", where it shows a caller their own skills and counts as no usage', async () => {
  const token = 'a-token-for-the-harbour-crew';
  const root = folder({ ...harbour, 'payroll/SKILL.md': skillText('wages', 'Pays the harbour staff.') });
  const rules = [{ groups: ['crew'], skills: ['tides', 'knots', 'flags'], usage: true }];
  const policy = join(folder({ 'policy.json': JSON.stringify({ version: 1, rules }) }), 'policy.json');
  const server = await serveCommand([root, '--policy', policy], { SKILLWAY_TOKENS: `${token} deckhand crew` });
  const page = await visit(new URL('/#/skills?q=harbour&skill=tides', server.url).href);
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await texts(page, '.row strong').toEqual(expect.toSatisfy((ids) => ids.toSorted().join() === 'knots,tides'));
  await texts(page, '.connection, .top .count').toEqual(['Live']);

  writeFiles(root, {
    'tides/SKILL.md': skillText('tides', 'Predicts high and low water in a harbour.', { body: 'Ebb.' }),
  });
  await texts(page, '.markdown').toEqual(['Ebb.']);
  writeFiles(root, { 'tides/notes/new.md': 'Flood.' });
  await texts(page, '.tabs .count').toEqual(['4', '0']);
  writeFiles(root, { 'flags/SKILL.md': '---\nname: flags\n---\n' });
  await texts(page, '.top .count').toEqual(['1']);

  await page.getByRole('link', { name: 'Usage' }).click();
  await texts(page, '.figures b').toEqual(['0', '0', '0', '0']);
  server.child.kill();
  await server.exited;
  await texts(page, '.connection').toEqual(['Offline']);
});

it('waits out a rate limit', async () => {
  let refusals = 0;
  const gate = (c) =>
    c.req.path === '/api/search' && refusals++ < 2 ? c.text('', 429, { 'retry-after': '1' }) : undefined;
  const { page } = await open(harbour, { gate, hash: '#/skills?q=shipping+forecast' });
  await texts(page, '.row strong').toEqual(['weather']);
});

describe('usage', () => {
  it('is drawn as charts, with the same figures as text', async () => {
    const usage = openUsage({ to: join(folder(), 'usage.json'), keepQueries: true });
    onTestFinished(() => usage.close());
    usage.shown(['tides', 'knots']);
    usage.loaded('tides');
    usage.unanswered('<b>anchor</b>');
    const { page } = await open(harbour, { usage, hash: '#/usage' });
    await texts(page, '.figures b').toEqual(['2', '1', '1', '1']);
    await texts(page, '.ranking a').toEqual(['tides', '<b>anchor</b>', 'knots', 'weather']);
    await texts(page, 'canvas tr:last-child td').toEqual(['2', '1', '1']);
    const isDrawn = (all) =>
      all.map((each) => each.getContext('2d').getImageData(0, 0, each.width, each.height).data.some(Boolean));
    await expect.poll(() => page.$$eval('canvas', isDrawn)).toEqual([true, true]);
  });

  it('says so when there is none to read', async () => {
    const { page } = await open(harbour, { hash: '#/usage' });
    await texts(page, '.notice strong').toEqual(['Usage is not available.']);
  });
});

it("takes the system's theme, and remembers another", async () => {
  const { page } = await open(harbour, { browsing: { colorScheme: 'dark' } });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await red()).toBeLessThan(50);
  await page.getByLabel('Use the light theme').click();
  await page.reload();
  expect(await red()).toBeGreaterThan(200);
});

it('fits a phone, one pane at a time', async () => {
  const long = 'x'.repeat(300);
  const body = `${long}\n\n    ${long}\n\n| ${long} |\n|---|\n`;
  const browsing = { viewport: { width: 340, height: 700 }, hasTouch: true };
  const { page } = await open({ ...harbour, 'wide/SKILL.md': skillText('wider', long, { body }) }, { browsing });
  const overflow = () =>
    page.$$eval('html, .pane, .list', (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
  await page.locator('.row').last().tap();
  await page.locator('.markdown table').waitFor();
  expect([await page.locator('#search').isVisible(), await overflow()]).toEqual([false, 0]);
  await page.locator('.back').tap();
  await page.locator('#search').waitFor();
  for (const [name, shown] of [
    ['Problems', '.finding'],
    ['Connect', '.guide'],
    ['Skills', '.row'],
  ]) {
    await page.locator('.top').getByRole('link', { name }).tap();
    await page.locator(shown).first().waitFor();
    expect(await overflow()).toBe(0);
  }
});
