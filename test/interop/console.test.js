import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startIssuer } from '../access/issuer.js';
import { consoleSite } from '../console/site.js';
import { record } from '../usage/contract.js';
import { serve, serveCommand } from '../server/faces.js';
import { manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { DOT, focused, harbour, open, PHONE, texts, visit } from './browser.js';

async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

describe('searching', () => {
  it('shows scores, matched words and the verdict as the user types', async () => {
    const { page } = await open(harbour);
    await texts(page, '.row strong').toEqual(['knots', 'tides', 'weather']);
    const box = page.getByRole('searchbox');
    await box.pressSequentially('predict high water in the harbour');
    await texts(page, '.row[href*=tides] .words .tag').toEqual(['predict', 'high', 'water', 'harbour']);
    await texts(page, '.verdict strong').toEqual(['1 skill fits']);
    await texts(page, '.verdict pre').toEqual([expect.stringContaining('tides')]);
    await texts(page, '.row[href*=tides] .words small').toEqual(['Found by words']);
    await texts(page, '.score').toEqual([expect.stringMatching(/^\d+\.\d\d$/), expect.stringMatching(/^\d\.\d\d$/)]);
    await box.fill('how do I bake a chocolate cake from warm water');
    await texts(page, '.verdict strong, .row strong').toEqual(['No skill fits', 'tides']);
    expect(await page.locator('.bar, .verdict pre').count()).toBe(0);
    await box.fill('eath');
    await texts(page, '.verdict strong, .row strong').toEqual(['No skill fits', 'weather']);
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

  it('never passes off the previous answer as that of a slow search', async () => {
    let release;
    const gate = (c) => (c.req.query('q') === 'high water' ? new Promise((done) => (release = done)) : undefined);
    const { page } = await open(harbour, { gate, hash: '#/skills?q=shipping+forecast' });
    await texts(page, '.row strong').toEqual(['weather']);
    await page.getByRole('searchbox').fill('high water');
    await page.getByLabel('Loading').waitFor({ state: 'attached' });
    await texts(page, '.row strong, .verdict').toEqual([]);
    await expect.poll(() => release).toBeDefined();
    release();
    await texts(page, '.row strong').toEqual(['tides']);
  });

  it('opens on Enter the skill of exactly that name, even a manual-only one', async () => {
    const manual = skillText('harbour', 'Deploys.', { fields: 'disable-model-invocation: true' });
    const { page } = await open({ ...harbour, 'harbour/SKILL.md': manual });
    await page.getByRole('searchbox').fill('Harbour');
    await page.keyboard.press('Enter');
    await texts(page, 'article h1').toEqual(['harbour']);
  });
});

describe('the list', () => {
  it('draws and fetches only the rows in view, at any depth and after a reconnect', async () => {
    const { page, site } = await open(manySkills(1200));
    const rows = page.locator('.rows li:has(.row)');
    const position = () => page.evaluate(() => document.activeElement.closest('li')?.ariaPosInSet);
    await texts(page, '.list-head h2').toEqual(['1,200 skills']);
    await page.locator('.row').first().press('End');
    await expect.poll(position).toBe('1200');
    expect(await rows.count()).toBeLessThan(40);

    await site.stop();
    await texts(page, '.connection').toEqual(['Offline']);
    site.requests.length = 0;
    await site.start();
    const pages = () => site.requests.map(({ url }) => url).filter((url) => url.includes('/skills'));
    await expect.poll(pages).toEqual(['/api/console/skills?offset=1100&limit=100']);
    await page.locator('.row').last().press('Home');
    await expect.poll(position).toBe('1');
  });

  it('is narrowed by source and folder, on a phone too', async () => {
    const root = folder({
      'boat/deck/ropes/knots/SKILL.md': skillText('knots'),
      'boat/deck/sails/SKILL.md': skillText('sails'),
      'boat/galley/bread/SKILL.md': skillText('bread'),
      'shore/tides/SKILL.md': skillText('tides'),
    });
    const site = await consoleSite(await opened([join(root, 'boat'), join(root, 'shore')]));
    const page = await visit(site.url, PHONE);
    await page.getByLabel('Source').selectOption('boat');
    await texts(page, '.row strong').toEqual(['bread', 'knots', 'sails']);
    await page.getByLabel('Folder').selectOption('deck');
    await texts(page, '.row strong').toEqual(['knots', 'sails']);
    await page.getByLabel('Folder').selectOption('deck/ropes');
    await texts(page, '.row strong').toEqual(['knots']);
    await page.locator('.row').tap();
    await texts(page, 'article .where .tag').toEqual(['from boat']);
  });
});

describe('the connection', () => {
  it('is not called live when the server hangs', async () => {
    const server = await serveCommand([folder(harbour)]);
    const page = await visit(new URL('/', server.url).href);
    await texts(page, '.connection').toEqual(['Live']);
    server.child.kill('SIGSTOP');
    try {
      await texts(page, '.connection').toEqual(['Not responding']);
    } finally {
      server.child.kill('SIGCONT');
    }
    await texts(page, '.connection').toEqual(['Live']);
  });

  it('is not called live when the server does not watch', async () => {
    const server = await serveCommand([folder(harbour), '--no-watch']);
    await texts(await visit(new URL('/', server.url).href), '.connection').toEqual(['Not watching']);
  });

  it('asks for another token when one lacks a scope', async () => {
    const issuer = await startIssuer();
    const options = { issuer: issuer.url, publicUrl: 'https://skills.test', scopes: 'skills.read' };
    const { url } = await serve({ skills: folder(harbour), ...options }).listen({ port: 0 });
    const page = await visit(new URL('/', url).href);
    await signIn(page, await issuer.sign({ scope: 'mail' }));
    await texts(page, '[role=alert]').toEqual([expect.stringMatching(/lacks a scope.*skills\.read/)]);
    await signIn(page, await issuer.sign({ scope: 'mail skills.read' }));
    await texts(page, '.connection').toEqual(['Live']);
  });
});

it('gives a next step at each address that leads nowhere', async () => {
  const { page } = await open(harbour);
  for (const [hash, step, shown] of [
    ['#/skills?skill=tides&file=gone.md', 'See its files', '.files'],
    ['#/skills?skill=tides&tab=nope', 'Read the instructions', '.markdown'],
    ['#/skills?skill=tide', 'Search for it', '.verdict'],
    ['#/skills?folder=nope', 'Show all skills', '.row'],
    ['#/nope', 'Go to the skills', '.row'],
  ]) {
    await page.goto(new URL(hash, page.url()).href);
    await page.getByRole('link', { name: step }).click();
    await page.locator(shown).first().waitFor();
  }
});

it('opens a page whose address was typed without "#/"', async () => {
  const { page } = await open(harbour, { prefix: '/team', hash: 'problems' });
  await texts(page, 'h1').toEqual(['Problems']);
});

it("shows a supporting file's header as it is, and a transparent picture on grey", async () => {
  const files = { ...harbour, 'tides/agent.md': '---\r\nname: pilot\r\n---\r\n# Pilot\r\n' };
  const browsing = { colorScheme: 'dark' };
  const { page } = await open(files, { hash: '#/skills?skill=tides&file=agent.md', browsing });
  await texts(page, '.file-header, .markdown h2').toEqual([expect.stringContaining('name: pilot'), 'Pilot']);
  await page.getByRole('link', { name: 'Instructions' }).click();
  expect(await page.getByAltText('a dot').evaluate((dot) => getComputedStyle(dot).backgroundImage)).toMatch(/gradient/);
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
  await texts(page, '[role=alert]').toEqual([expect.stringContaining('No skill is named "knots".')]);
  await page.getByRole('link', { name: 'Problems', exact: true }).click();
  await texts(page, '.finding:first-child .where').toEqual(['flags/SKILL.md:1:1missing-description']);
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
  const { page } = await open(harbour);
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>'))).rejects.toThrow(/TrustedHTML/);
  await expect.poll(() => page.faults.splice(0)).toEqual([expect.stringContaining('TrustedHTML')]);
});

it("asks for a token, sends it with every request, and keeps it for the tab, under a proxy's prefix", async () => {
  const gate = (c) => (c.req.header('authorization') === 'Bearer right' ? undefined : c.text('', 401));
  const { page, site } = await open(harbour, { gate, prefix: '/team', hash: '#/skills?skill=tides' });
  await signIn(page, 'wrong');
  await texts(page, '[role=alert]').toEqual([expect.stringContaining('refused that token')]);
  await signIn(page, ' Bearer right ');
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
  expect([await page.context().cookies(), await page.evaluate(() => localStorage.length)]).toEqual([[], 0]);

  await page.evaluate(() => (location.hash = '#/skills?q=private'));
  await page.getByLabel('Sign out').click();
  await page.getByLabel('Token').waitFor();
  expect(page.url()).toBe(`${site.url}/team/#/skills`);
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

it('is at the root of "serve --http", where it shows a caller their own skills and counts as no usage', async () => {
  const token = 'a-token-for-the-harbour-crew';
  const root = folder({ ...harbour, 'payroll/SKILL.md': skillText('wages', 'Pays the harbour staff.') });
  const rules = [{ groups: ['crew'], skills: ['tides', 'knots', 'flags'], usage: true }];
  const policy = join(folder({ 'policy.json': JSON.stringify({ version: 1, rules }) }), 'policy.json');
  const server = await serveCommand([root, '--policy', policy], { SKILLWAY_TOKENS: `${token} deckhand crew` });
  const page = await visit(new URL('/#/skills?q=harbour&skill=tides', server.url).href);
  await signIn(page, token);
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

it('does not call a kind of problem absent while the skills are still being inspected', async () => {
  const kinds = [{ code: 'long-body', severity: 'warning', count: 1 }];
  let progress = 0.25;
  const gate = (c) =>
    c.req.path === '/api/console/problems' ? c.json({ kinds, total: 0, problems: [], progress }) : undefined;
  const { page } = await open(harbour, { gate, hash: '#/problems?code=near-duplicate' });
  await texts(page, '.lead [role=status]').toEqual([expect.stringContaining('25% done')]);
  await texts(page, '.notice strong').toEqual([]);
  progress = undefined;
  await texts(page, '.notice strong').toEqual(['No problem of this kind is left.']);
});

it('waits out a rate limit', async () => {
  let refusals = 0;
  const gate = (c) =>
    c.req.path === '/api/console/search' && refusals++ < 2 ? c.text('', 429, { 'retry-after': '1' }) : undefined;
  const { page } = await open(harbour, { gate, hash: '#/skills?q=shipping+forecast' });
  await texts(page, '.row strong').toEqual(['weather']);
});

describe('usage', () => {
  it('is drawn as charts, with the same figures as text', async () => {
    const to = join(folder(), 'usage.json');
    await record({ to, keepQueries: true }, (usage) => {
      usage.shown(['tides', 'knots']);
      usage.loaded('tides');
      usage.unanswered('<b>anchor</b>');
    });
    const { page } = await open(harbour, { usage: to, keepQueries: true, hash: '#/usage' });
    await texts(page, '.figures b').toEqual(['2', '1', '1', '1']);
    await texts(page, '.ranking a').toEqual(['tides', '<b>anchor</b>', 'knots', 'weather']);
    await texts(page, 'canvas tr:last-child td').toEqual(['2', '1', '1']);
    const isDrawn = (all) =>
      all.map((each) => each.getContext('2d').getImageData(0, 0, each.width, each.height).data.some(Boolean));
    await expect.poll(() => page.$$eval('canvas', isDrawn)).toEqual([true, true]);
  });

  it('lists everything, with whole queries, and counts the suggestions of the prompt hook', async () => {
    const to = join(folder(), 'usage.json');
    await record({ to, keepQueries: true }, (usage) => {
      usage.unanswered('how do I mend a sail that has torn along the seam, far from any harbour or sailmaker');
      usage.suggested(['tides']);
      usage.loaded('tides');
    });
    const { page } = await open(
      { ...harbour, ...manySkills(250) },
      { usage: to, keepQueries: true, hash: '#/usage', browsing: PHONE },
    );
    await texts(page, '.figures div').toContain('Suggested by the hook1 (1 then loaded)');
    expect(await page.getByText('how do I mend').evaluate((line) => line.scrollWidth - line.clientWidth)).toBe(0);
    await page.getByRole('link', { name: 'Show all 252' }).tap();
    await page.getByRole('link', { name: 'Next' }).tap();
    await expect.poll(() => page.locator('.ranking a').count()).toBe(52);
  });

  it('counts unanswered searches alike in both places, and says how to list them', async () => {
    const to = join(folder(), 'usage.json');
    await record({ to }, (usage) => {
      usage.unanswered('anchor');
    });
    const { page } = await open(harbour, { usage: to, hash: '#/usage' });
    await texts(page, '.panel').toContainEqual(expect.stringMatching(/^Unanswered 1.*--keep-queries/));
  });

  it('says so when the script that draws the charts cannot be loaded', async () => {
    const { page } = await open(harbour, { usage: join(folder(), 'usage.json') });
    await page.route('**/draw-chart-*', (request) => request.abort());
    onTestFinished(() => page.unrouteAll());
    await page.getByRole('link', { name: 'Usage' }).click();
    await expect.poll(() => page.getByText('The chart could not be loaded.').count()).toBe(2);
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
  await page.getByText('The skills that this server offers').waitFor();
  await page.locator('.row').last().tap();
  await page.locator('.markdown table').waitFor();
  expect([await page.locator('#search').isVisible(), await overflow()]).toEqual([false, 0]);
  await page.locator('.up').tap();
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
