import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkSkills } from 'skillway/authoring';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serveCommand } from '../server/faces.js';
import { opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { consoleSite } from './site.js';

const TOKEN = 'fakefakefakefake1';

async function siteOf(source, options) {
  const skills = await opened(source);
  const { url } = await consoleSite(skills, options);
  const headers = { authorization: `Bearer ${TOKEN}` };
  async function json(path) {
    const reply = await (await fetch(`${url}/api/console/${path}`, { headers })).json();
    // On a busy machine, even a small survey can outlast its first answer.
    return reply.progress === undefined ? reply : json(path);
  }
  return { skills, url, json };
}

const tides = { 'tides/SKILL.md': skillText('tides') };

describe('the page', () => {
  it('is served under a strict policy, and holds nothing of the catalog', async () => {
    const { url } = await siteOf(folder(tides), { gate: (c) => c.text('', 401) });
    const page = await fetch(url);
    const html = await page.text();
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|\*|http/);
    expect(html).not.toContain('tides');
    const types = [];
    for (const [path] of html.matchAll(/console\/[\w.]+/g))
      types.push((await fetch(`${url}/${path}`)).headers.get('content-type').split(';')[0]);
    expect(types).toEqual(['image/svg+xml', 'text/css', 'text/javascript']);
    expect((await fetch(url, { headers: { 'if-none-match': page.headers.get('etag') } })).status).toBe(304);
  });

  it.each(['missing.js', '..%2F..%2Fpackage.json', '__proto__'])('has no file %s', async (name) => {
    const { url } = await siteOf(folder(tides));
    expect((await fetch(`${url}/console/${name}`)).status).toBe(404);
  });
});

it('lists skills by the name that a row shows, with namesakes together', async () => {
  const { json } = await siteOf(
    folder({
      'a/tides/SKILL.md': skillText('tides', 'Of the north.'),
      'b/tides/SKILL.md': skillText('tides', 'Of the south.'),
      'knots/SKILL.md': skillText('knots'),
      'weather/SKILL.md': skillText('weather'),
    }),
  );
  expect((await json('skills')).skills.map(({ id }) => id)).toEqual(['knots', 'tides', 'b/tides', 'weather']);
});

describe('problems', () => {
  it('names places in the source, and never a path on the machine', async () => {
    const base = folder({
      "Ann's skills/a/review/SKILL.md": skillText('review'),
      "Ann's skills/b/review/SKILL.md": `${skillText('review')}\n`,
      "Ann's skills/b/review/id_rsa": '-----BEGIN OPENSSH PRIVATE KEY-----\n',
      "Ann's skills/gone": { symlink: 'nowhere' },
      "Ann's skills/empty/SKILL.md": '---\nname: empty\n---\n',
      'all shadowed/review/SKILL.md': skillText('review'),
    });
    const { json } = await siteOf([join(base, "Ann's skills"), join(base, 'all shadowed')]);
    const review = await json('skills/b-review');
    const page = await json('problems');
    expect(page.problems.map(({ code, place, skill }) => [code, place, skill])).toEqual([
      ['missing-description', 'empty/SKILL.md', undefined],
      ['dead-link', 'gone', undefined],
      ['shadowed', 'review/SKILL.md', undefined],
      ['key-file', 'b/review/id_rsa', 'b/review'],
      ['duplicate-name', 'b/review/SKILL.md', 'b/review'],
      ['near-duplicate', 'b/review/SKILL.md', 'b/review'],
    ]);
    expect(review.findings.map(({ code }) => code)).toEqual(['key-file', 'duplicate-name', 'near-duplicate']);
    expect(JSON.stringify([page, review])).not.toMatch(/skillway-test-|\/Ann|skills\/[ab]|all shadowed/);
    expect(await json('overview')).toMatchObject({ skills: 2, blocking: 3 });
  });

  it("puts the worst first, with check's severity, the consequence, the next step and the other file", async () => {
    const root = folder({
      'a/review/SKILL.md': skillText('review', 'Reviews a pull request.'),
      'b/review/SKILL.md': skillText('review', 'Rates a restaurant.'),
      'y/SKILL.md': skillText('y', 'Posts to #releases'),
      'z/SKILL.md': '---\nname: z\n---\n',
    });
    const { problems } = await (await siteOf(root)).json('problems');
    expect(problems).toMatchObject([
      { code: 'missing-description', severity: 'error', consequence: 'The skill is not served.' },
      { code: 'comment-cuts-value', severity: 'error', consequence: expect.stringContaining('is served, but') },
      { code: 'duplicate-name', severity: 'warning', other: { id: 'review', place: 'a/review/SKILL.md' } },
    ]);
    const checked = (await checkSkills(root)).findings;
    for (const { code, hint } of problems.slice(0, 2))
      expect(checked).toContainEqual(expect.objectContaining({ code, hint }));
  });

  it("names near-duplicates once, and a skill that takes another's request", async () => {
    const root = folder({
      'sums/SKILL.md': skillText('sums', 'Adds up the columns of a spreadsheet and writes the totals.'),
      'adder/SKILL.md': skillText('adder', 'Adds up the columns of a spreadsheet, and writes totals below.'),
      'boating/SKILL.md': skillText('boating', 'Covers engines, sails and hulls. Use for "tide tables" as well.'),
      'tide-tables/SKILL.md': skillText('tide-tables', 'Prints when the tide turns.'),
    });
    const { json, skills } = await siteOf(root);
    const pairs = async () =>
      (await json('problems')).problems.map(({ code, skill, other }) => [code, skill, other?.id]);
    expect(await pairs()).toEqual([
      ['near-duplicate', 'adder', 'sums'],
      ['takes-requests', 'boating', 'tide-tables'],
    ]);
    writeFiles(root, { 'sums/SKILL.md': skillText('sums', 'Teaches arithmetic.', { body: '[More](gone.md)' }) });
    await skills.refresh();
    expect(await pairs()).toEqual([
      ['missing-file', 'sums', undefined],
      ['takes-requests', 'boating', 'tide-tables'],
    ]);
  });

  it('finds a reworded skill and every one of many copies, but not the skills of one template', async () => {
    const skills = {
      'journal-entry': 'Prepares journal entries with debits and credits.',
      bookkeeping: 'Prepares journal entries with proper debits and credits.',
    };
    for (const name of 'abcdefg') skills[`sums-${name}`] = 'Adds up the columns of a spreadsheet.';
    for (const name of ['almanac', 'barometer', 'compass', 'dinghy', 'ensign'])
      skills[name] =
        `Automates ${name} tasks through the gateway. Always look up the current schemas of ${name} first.`;
    const files = Object.entries(skills).map(([name, text]) => [`${name}/SKILL.md`, skillText(name, text)]);
    const { problems } = await (await siteOf(folder(Object.fromEntries(files)))).json('problems?code=near-duplicate');
    const named = new Set(problems.flatMap(({ skill, other }) => [skill, other.id]));
    expect(named).toEqual(new Set(Object.keys(skills).slice(0, 9)));
  });

  it('gives as the reason why a skill is not served only what is the reason', async () => {
    const misnamed = skillText('tides');
    const root = folder({
      'a/water/SKILL.md': misnamed,
      'b/water/SKILL.md': misnamed,
      'flags/SKILL.md': '---\nname: signals\n---\n',
    });
    const { json } = await siteOf(root);
    const { problems } = await json('problems');
    expect(problems.map(({ code, place }) => [code, place])).toEqual([
      ['missing-description', 'flags/SKILL.md'],
      ['name-mismatch', 'a/water/SKILL.md'],
    ]);
    expect(await json('overview')).toMatchObject({ blocking: 1 });
  });

  it("keeps paths and addresses out of a source's own words", async () => {
    const diagnostics = [
      { code: 'unreadable', path: '/srv/my skills/locked', message: "EACCES: denied, scandir '/srv/my skills/locked'" },
      { code: 'source-down', path: 'file:///srv/skills.git', message: 'fatal: /srv/skills.git is no repository' },
    ].map((each) => ({ ...each, severity: 'error' }));
    const { json } = await siteOf({ label: 'test', scan: async () => ({ entries: [], diagnostics }) });
    const { problems } = await json('problems');
    expect(problems).toMatchObject([{ place: '' }, { place: 'locked', message: "EACCES: denied, scandir 'locked'" }]);
    expect(JSON.stringify(problems)).not.toContain('srv');
  });

  it('comes in pages, and by kind', async () => {
    const files = Array.from({ length: 60 }, (_, n) => [`folder-${n}/SKILL.md`, skillText(`name-${n}`)]);
    const { json } = await siteOf(folder({ ...Object.fromEntries(files), 'z/SKILL.md': '---\nname: z\n---\n' }));
    const first = await json('problems?code=name-mismatch');
    const second = await json(`problems?code=name-mismatch&offset=50`);
    expect(first.kinds.slice(0, 2)).toEqual([
      { code: 'missing-description', severity: 'error', count: 1 },
      { code: 'name-mismatch', severity: 'warning', count: 60 },
    ]);
    expect(new Set([...first.problems, ...second.problems].map(({ place }) => place)).size).toBe(60);
    expect(second.total).toBe(60);
    expect((await json('problems?offset=-1')).error.code).toBe('invalid-parameter');
  });
});

it('finds in a skill what check finds', async () => {
  const root = folder({
    'team/announce/SKILL.md': skillText('announce', 'Posts to #releases', { body: 'See [it](notes/gone.md).\n' }),
    'team/announce/notes/hidden.md': 'A\u{e0041}\u{e0042}B\n',
  });
  const { findings, place, listedTokens } = await (await siteOf(root)).json('skills/announce');
  const checked = (await checkSkills(root)).findings;
  expect(findings.map(({ code }) => code)).toEqual(['comment-cuts-value', 'hidden-unicode', 'missing-file']);
  expect(findings.map(({ place, ...rest }) => ({ ...rest, path: join(root, place) }))).toEqual(
    expect.arrayContaining(checked.map((finding) => expect.objectContaining(finding))),
  );
  expect(place).toBe('team/announce/SKILL.md');
  expect(listedTokens).toBeGreaterThan(0);
});

it('finds skills by part of a name, the manual-only too', async () => {
  const manual = skillText('Tide Tables', 'Prints them.', { fields: 'disable-model-invocation: true' });
  const { json } = await siteOf(folder({ ...tides, 'tables/SKILL.md': manual, 'moon/SKILL.md': skillText('moon') }));
  expect((await json('search?q=/IDE')).namesakes.map(({ id }) => id)).toEqual(['tides', 'tide-tables']);
  expect((await json('search?q=Tide+Tables')).best).toBe('tide-tables');
  expect((await json('search')).namesakes).toEqual([]);
});

it('shows no text of the prompt hook for a command, which the hook passes over', async () => {
  const { json } = await siteOf(folder(tides));
  expect(await json('search?q=tides')).toMatchObject({ hookText: expect.stringContaining('tides') });
  expect(await json('search?q=/tides')).toMatchObject({ best: 'tides', hookText: '' });
});

it('says nothing of a hidden skill, even one with the same name', async () => {
  const root = folder({
    'payroll/review/SKILL.md': skillText('review'),
    'team/review/SKILL.md': `${skillText('review')}\n`,
    'payroll/bonus/SKILL.md': skillText('bonus'),
  });
  const policy = { version: 1, rules: [{ groups: '*', skills: ['team/review'] }] };
  const { json } = await siteOf(root, { tokens: TOKEN, policy });
  const replies = await Promise.all(
    ['overview', 'problems', 'search?q=e', 'search?q=b', 'skills/team-review', 'groups', 'skills'].map(json),
  );
  expect(await json('skills/team-review/neighbours?path=../../payroll/bonus/SKILL.md')).toEqual({});
  expect(replies[0].skills).toBe(1);
  // A warning about the name would reveal that another skill has it.
  expect(replies[1].problems).toEqual([]);
  expect(JSON.stringify(replies)).not.toMatch(/payroll|bonus/);
  expect((await json('skills/bonus')).error.code).toBe('skill-not-found');
});

it.each([
  ['an edit', { 'tides/SKILL.md': skillText('tides', 'Now with the moon.') }],
  ['a new file that fails to load', { 'broken/SKILL.md': '---\nname: broken\n---\n' }],
])('announces %s, and no more than that something changed', async (_, files) => {
  const root = folder(tides);
  const { skills, url } = await siteOf(root);
  const reader = (await fetch(`${url}/api/console/changes`)).body.pipeThrough(new TextDecoderStream()).getReader();
  onTestFinished(() => reader.cancel());
  expect((await reader.read()).value).not.toContain('data:');
  writeFiles(root, files);
  await skills.refresh();
  const next = async () => (await reader.read()).value.replaceAll(': keep-alive\n\n', '') || next();
  expect(await next()).toBe('event: message\ndata: {}\n\n');
});

it('says that usage cannot be read, but not where it is kept', async () => {
  const { error } = await (await siteOf(folder(tides), { usage: folder() })).json('usage');
  expect(error.code).toBe('usage-unreadable');
  expect(error.message).not.toContain('skillway-test-');
});

describe('host guides', () => {
  it.each(['', '&auth'])('give by hand what their command writes (%s)', async (auth) => {
    const { json, url } = await siteOf(folder(tides));
    const guides = (await json(`hosts?url=${url}/team${auth}`)).hosts.filter(({ config }) => config);
    expect(guides.length).toBeGreaterThan(5);
    for (const { command, config } of guides) {
      const cwd = folder();
      const args = [...command.split(' ').slice(1), '--no-verify'];
      expect(await skillway(args, { cwd, env: { SKILLWAY_TOKEN: 'secret' } })).toMatchObject({ status: 0 });
      expect(config.text).toContain(`${url}/team/mcp`);
      // The command also writes hooks and permissions.
      const parse = config.file.endsWith('.toml') ? (text) => getStaticTOMLValue(parseTOML(text)) : JSON.parse;
      expect(parse(readFileSync(join(cwd, config.file), 'utf8'))).toMatchObject(parse(config.text));
    }
  });

  it('install skills, with a token, for a host that reads only folders', async () => {
    const token = 'a-token-for-the-harbour-crew';
    const { origin } = new URL((await serveCommand([folder(tides)], { SKILLWAY_TOKENS: token })).url);
    const headers = { authorization: `Bearer ${token}` };
    const { hosts } = await (await fetch(`${origin}/api/console/hosts?url=${origin}&auth`, { headers })).json();
    const { command, variables } = hosts.find(({ id }) => id === 'kiro');
    const settings = variables.replace('your-token', token).split(' ').slice(1);
    const [cwd, env] = [folder(), Object.fromEntries(settings.map((each) => each.split('=')))];
    const run = (line) => skillway(line.split(' ').slice(1), { cwd, env });
    expect(await run(command)).toMatchObject({ status: 2 });
    expect(await run(command.replace('SKILL-NAME', 'tides'))).toMatchObject({ status: 0 });
    expect(readFileSync(join(cwd, '.kiro/skills/tides/SKILL.md'), 'utf8')).toBe(tides['tides/SKILL.md']);
  });

  it.each(['', 'ftp://example.com', 'http://example.com/$(id)', 'http://a b', 'http://['])(
    'refuse "%s"',
    async (site) => {
      const { json } = await siteOf(folder(tides));
      expect((await json(`hosts?url=${encodeURIComponent(site)}`)).error.code).toBe('invalid-parameter');
    },
  );
});
