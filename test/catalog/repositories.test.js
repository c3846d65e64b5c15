// What a repository offers, as every command finds it.
import { join } from 'node:path';
import { memorySource } from 'skillway';
import { checkSkills } from 'skillway/authoring';
import { describe, expect, it } from 'vitest';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

/** A skill in each of these folders, named for it. */
const at = (...places) =>
  Object.fromEntries(places.map((place) => [`${place}/SKILL.md`, skillText(place.split('/').at(-1))]));
const json = JSON.stringify;

describe('dot-folders', () => {
  it("enters groups and other tools' skills, and names each folder that it passes over with a skill in it", async () => {
    const root = folder({
      ...at('skills/.curated/a', 'skills/.system/b', '.pi/skills/c', '.apm/skills/d'),
      ...at('skills/.off', '.trash/skills/e', '.pi/sessions/f', '.store/g'),
      ...at('.pi/agent/skills/h', '.skills/i', '.hidden/skills/j'),
      g: { symlink: '.store/g' },
      '.vscode/settings.json': '{}',
    });
    const skills = await opened(root);
    expect(idsOf(skills)).toEqual(['a', 'b', 'c', 'd', 'g', 'h', 'i']);
    expect(skills.diagnostics).toMatchObject(
      ['.hidden', '.pi', '.trash', 'skills/.off'].map((path) => ({ code: 'passed-over', path: join(root, path) })),
    );
  });
});

describe('a skill at the root', () => {
  const files = { 'SKILL.md': skillText('kit'), ...at('skills/tides', 'skills/tides/skills/sample', 'examples/other') };

  it('hides nothing under skills/, while a skill nested in an ordinary one is its supporting file', async () => {
    for (const source of [folder(files), memorySource(files)]) {
      const skills = await opened(source);
      expect(idsOf(skills)).toEqual(['kit', 'tides']);
      expect(await skills.paths('tides')).toEqual(['SKILL.md', 'skills/sample/SKILL.md']);
    }
  });

  it.each([
    ['notes.md', 'SKILL.md'],
    ['skills/kit/notes.md', 'skills/kit/SKILL.md'],
  ])('is one with its repetition under skills/, and with %s that is %s', async (file, location) => {
    const skills = await opened(folder({ 'SKILL.md': skillText('kit', 'All.'), ...at('skills/kit'), [file]: '' }));
    expect(skills.list()).toMatchObject([{ id: 'kit', location }]);
  });

  it('hears of a new skill under skills/, and of a new manifest', async () => {
    const root = folder(files);
    const skills = await opened(root, { watch: true });
    writeFiles(root, at('skills/moon'));
    await expect.poll(() => idsOf(skills)).toEqual(['kit', 'moon', 'tides']);
    writeFiles(root, { '.claude-plugin/plugin.json': json({ name: 'sea', skills: './examples' }) });
    await expect.poll(() => skills.get('other')?.plugin.name).toBe('sea');
    expect(skills.get('moon').plugin.name).toBe('sea');
  });
});

describe('manifests', () => {
  const market = (plugins, more) => ({
    '.claude-plugin/marketplace.json': `\ufeff${json({ name: 'shop', plugins, ...more })}`,
  });
  const pluginsOf = (skills) => Object.fromEntries(skills.list().map(({ id, plugin }) => [id, plugin?.name]));

  it('put each skill in its plugin, and lead to skills that the walk would miss', async () => {
    const root = folder({
      'SKILL.md': skillText('kit'),
      ...market([
        { name: 'office', source: './', skills: ['./skills/pdf'] },
        { name: 'art', source: './', skills: ['./skills/paint', './.hidden/draw/SKILL.md', '../outside', 7] },
        { name: 'mail', source: './plugins/mail' },
        { name: 'gone', source: './plugins/gone' },
        null,
      ]),
      'plugins/mail/.claude-plugin/plugin.json': json({ name: 'mail', skills: ['./more'] }),
      ...at('skills/pdf', 'skills/paint', '.hidden/draw', 'plugins/mail/skills/send', 'plugins/mail/more/sort'),
    });
    const skills = await opened(root);
    expect(pluginsOf(skills)).toMatchObject({ pdf: 'office', paint: 'art', draw: 'art', send: 'mail', sort: 'mail' });
    const plugin = { name: 'mail', root: join(root, 'plugins/mail'), marketplace: 'shop' };
    expect(skills.get('send').plugin).toEqual(plugin);
    expect((await opened(join(root, 'plugins/mail/skills'))).get('send').plugin).toEqual(plugin);
  });

  it('name the plugins of other repositories, which is no finding', async () => {
    const source = { source: 'git-subdir', url: 'https://me:hush@example.test/kit.git', path: 'a', ref: 'v1' };
    const root = folder({
      ...market(
        [
          { name: 'here', source: 'here' },
          { name: 'far', source },
          { name: 'yonder', source: 'https://example.test/yonder.git' },
        ],
        { metadata: { pluginRoot: './plugins' } },
      ),
      ...at('plugins/here/skills/a'),
    });
    const skills = await opened(root);
    expect(pluginsOf(skills)).toEqual({ a: 'here' });
    expect(skills.diagnostics).toMatchObject([
      { message: expect.stringMatching(/far \(https:\/\/example.test\/kit.git#v1:a\).*yonder \(https:\S+yonder.git/) },
    ]);
    expect((await checkSkills(root)).findings).toEqual([]);
  });

  it('stop no skill when they are broken', async () => {
    const skills = await opened(folder({ '.claude-plugin/plugin.json': '{"name":', ...at('skills/a') }));
    expect([idsOf(skills), codesOf(skills)]).toEqual([['a'], ['bad-manifest']]);
  });
});

describe('namesakes', () => {
  const tides = (place, description = 'Tide tables.', body = `For ${place}.`) => ({
    [`${place}/tides/SKILL.md`]: skillText('tides', description, { body }),
  });
  const same = (place, data) => ({ ...tides(place, 'Tide tables.', 'Steps.'), [`${place}/tides/data.csv`]: data });

  it.each([
    [
      'builds for hosts',
      { ...tides('.agents/skills'), ...tides('.pi/skills', 'Short.'), ...tides('skills') },
      ['skills'],
    ],
    [
      'builds alone',
      { ...tides('dist/cursor/.cursor/skills'), ...tides('dist/codex/skills'), ...tides('.claude/skills') },
      ['.claude/skills'],
    ],
    [
      "a host's build of a plugin's skill",
      { ...tides('.gemini/skills'), ...tides('plugins/sea/skills') },
      ['plugins/sea/skills'],
    ],
    [
      'builds with their own descriptions',
      { ...tides('skills'), ...tides('skills-codex', 'A.'), ...tides('integrations/cursor', 'B.') },
      ['skills'],
    ],
    [
      'skills of plugins about two hosts',
      { ...tides('plugins/codex/skills', 'In Codex.'), ...tides('plugins/cursor/skills', 'In Cursor.') },
      ['plugins/codex/skills', 'plugins/cursor/skills'],
    ],
    [
      'plugins for each host',
      Object.assign(...['.opencode/skill', 'ext/gemini', 'kit-codex/skills', 'kit/skills'].map((at) => tides(at))),
      ['kit/skills'],
    ],
    ["a host's build of a skill in docs/", { ...tides('.claude/skills'), ...tides('docs/skills') }, ['docs/skills']],
    ['a source and its build', { ...tides('skills'), ...tides('source/skills') }, ['skills']],
    [
      "two teams' own for one host",
      { ...tides('claude-kit/eng'), ...tides('claude-kit/legal') },
      ['claude-kit/eng', 'claude-kit/legal'],
    ],
    ['copies', { ...same('a', '1'), ...same('b', '1'), ...same('c', '2'), ...same('d', '2') }, ['a', 'c']],
    [
      "two packages' own",
      { ...tides('api/.claude/skills'), ...tides('web/.claude/skills') },
      ['api/.claude/skills', 'web/.claude/skills'],
    ],
    [
      'skills about two hosts',
      { ...tides('codex', 'In Codex.'), ...tides('cursor', 'In Cursor.') },
      ['codex', 'cursor'],
    ],
  ])('%s are counted alike by the list, search and check', async (_, files, places) => {
    const root = folder(files);
    const skills = await opened(root);
    const placesOf = (list) => list.map(({ location }) => location.replace('/tides/SKILL.md', '')).sort();
    expect(placesOf(skills.list())).toEqual(places);
    expect(placesOf((await skills.search('tides')).map(({ skill }) => skill))).toEqual(places);
    const clashes = places.slice(1).map(() => 'duplicate-name');
    const report = await checkSkills(root);
    expect([codesOf(skills), report.skills, report.findings.map(({ code }) => code)]).toEqual([
      clashes,
      places.length,
      clashes,
    ]);
  });

  it("are one where the builds lie in the skill's own folder", async () => {
    const files = { 'tides/claude/SKILL.md': skillText('tides'), 'tides/codex/SKILL.md': `${skillText('tides')}More.` };
    expect(idsOf(await opened(folder(files)))).toEqual(['tides']);
  });

  it('give the plain id to a skill, not to its translation', async () => {
    const skills = await opened(folder({ ...tides('docs/fr/skills', 'Marées.'), ...tides('skills') }));
    expect(idsOf(skills)).toEqual(['docs-fr-skills/tides', 'tides']);
  });

  it('leave a copy its id, and let it stand in where a view hides the original', async () => {
    const skills = await opened(folder({ ...same('finance', '1'), ...same('shared', '1') }));
    expect((await skills.load('shared/tides')).copyOf).toBe('tides');
    const view = skills.where(({ location }) => location.startsWith('shared/'));
    expect((await view.search('tides')).map(({ skill }) => skill.id)).toEqual(['shared/tides']);
  });

  it('are two again once a watched copy is edited', async () => {
    const root = folder({ ...same('a', '1'), ...same('b', '1') });
    const skills = await opened(root, { watch: true });
    await expect
      .poll(() => (writeFiles(root, { 'b/tides/data.csv': '2' }), idsOf(skills)), { interval: 200 })
      .toEqual(['b/tides', 'tides']);
  });

  it("are one in a check of a project's several folders, which says each warning once", async () => {
    const body = 'See [it](gone.md).';
    const root = folder({ ...tides('skills', 'Tides.', body), ...tides('.claude/skills', 'Tides.', `${body} Twice.`) });
    const { skills, findings } = await checkSkills([join(root, '.claude/skills'), join(root, 'skills')]);
    expect([skills, findings]).toMatchObject([
      1,
      [{ code: 'missing-file', path: join(root, 'skills/tides/SKILL.md') }],
    ]);
  });
});
