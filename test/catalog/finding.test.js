import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderSource, limits, openSkills } from 'skillway';
import { describe, expect, it } from 'vitest';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';

describe('the walk', () => {
  it("enters the hosts' dot-folders, but not the trash or dependencies", async () => {
    const places = ['.claude/skills/a', '.agents/skills/b', '.trash/c', 'node_modules/d', 'env/lib/e', '__MACOSX/f'];
    const files = Object.fromEntries(places.map((place) => [`${place}/SKILL.md`, skillText(place.at(-1))]));
    expect(idsOf(await opened(folder({ ...files, 'env/pyvenv.cfg': '' })))).toEqual(['a', 'b']);
  });

  it('takes a skill folder, a main file, a lone file or a file URL as the source', async () => {
    const root = folder({
      'tides/SKILL.md': skillText('tides'),
      'tides/a.md': '',
      'knots.skill.md': '---\ndescription: Ties.\n---\n',
    });
    for (const source of [join(root, 'tides'), join(root, 'tides/SKILL.md'), pathToFileURL(join(root, 'tides'))]) {
      expect(await (await opened(source)).paths('tides')).toEqual(['SKILL.md', 'a.md']);
    }
    const lone = await opened(join(root, 'knots.skill.md'));
    expect(await lone.paths('knots')).toEqual(['SKILL.md']);
    await expect(lone.read('knots', 'tides/a.md')).rejects.toMatchObject({ code: 'file-not-found' });
  });

  it('fails on a mistyped folder', async () => {
    await expect(openSkills(join(folder(), 'skils'))).rejects.toThrow(/no folder .*skils/);
  });

  it('stops past the depth limit, and says so', async () => {
    const at = (depth, name) => ({ [`${'g/'.repeat(depth - 1)}${name}/SKILL.md`]: skillText(name) });
    const skills = await opened(folder({ ...at(limits.folderDepth, 'near'), ...at(limits.folderDepth + 1, 'far') }));
    expect([idsOf(skills), codesOf(skills)]).toEqual([['near'], ['too-deep']]);
  });

  it('reports a main file that is over the limit or misnamed, and loads its neighbour', async () => {
    const big = skillText('big', 'Big.', { body: 'x'.repeat(limits.mainFileBytes) });
    const skills = await opened(
      folder({ 'big/SKILL.md': big, 'ok/SKILL.md': skillText('ok'), 'saved/SKILL.md.txt': skillText('saved') }),
    );
    expect([idsOf(skills), codesOf(skills)]).toEqual([['ok'], ['file-too-large', 'misnamed-main-file']]);
    expect(skills.diagnostics[0].message).toContain('4 MiB');
  });

  it('ends on links that loop between group folders', async () => {
    const skills = await opened(
      folder({ 'a/one/SKILL.md': skillText('one'), 'a/up': { symlink: '..' }, self: { symlink: 'self' } }),
    );
    expect([idsOf(skills), codesOf(skills)]).toEqual([['one'], ['dead-link']]);
  });

  it("follows no link out of someone else's checkout", async () => {
    const root = folder({
      'mine/SKILL.md': skillText('mine'),
      'checkout/folder': { symlink: '../mine' },
      'checkout/file/SKILL.md': { symlink: '../../mine/SKILL.md' },
    });
    const within = join(root, 'checkout');
    const skills = await opened(folderSource(within, { within }));
    expect([idsOf(skills), codesOf(skills)]).toEqual([[], ['link-leaves-source', 'link-leaves-source']]);
  });
});

describe('ids', () => {
  const idsFor = async (names) =>
    Object.fromEntries(
      (
        await opened(
          folder(
            Object.fromEntries(
              Object.entries(names).map(([place, name]) => [`${place}/SKILL.md`, skillText(name, place)]),
            ),
          ),
        )
      )
        .list()
        .map(({ location, id }) => [location.replace('/SKILL.md', ''), id]),
    );

  it('are slugs of the name, else of the folder, else a hash', async () => {
    expect(await idsFor({ a: 'Café Menu', weather: '天气 report', список: 'список' })).toEqual({
      a: 'cafe-menu',
      weather: 'weather',
      список: expect.stringMatching(/^skill-[0-9a-f]{8}$/),
    });
  });

  it('go bare to the matching folder, else to the first by path', async () => {
    expect(await idsFor({ 'a-copy': 'pay', pay: 'pay', 'english/review': 'review', 'maths/review': 'review' })).toEqual(
      {
        pay: 'pay',
        'a-copy': 'a-copy/pay',
        'english/review': 'review',
        'maths/review': 'maths/review',
      },
    );
  });

  it('never nest, and stay apart with a hyphen for the slash', async () => {
    const ids = await idsFor({ 'a/x': 'x', 'b/x': 'x', 'c/x': 'x', 'other/b': 'b', 'c-x': 'c-x' });
    expect([ids['b/x'], ids['c/x']]).toEqual(['b-2/x', 'c-2/x']);
  });

  it('let the name as written find a skill, and suggest the closest on a miss', async () => {
    const skills = await opened(folder({ 'budget/SKILL.md': skillText('Budget Helper') }));
    expect(skills.get('Budget Helper')).toBe(skills.get('budget-helper'));
    await expect(skills.load('budget-helpr')).rejects.toMatchObject({
      code: 'skill-not-found',
      hint: 'Did you mean "budget-helper"?',
    });
  });

  it('let an earlier source shadow a later one, but not a skill of another name or itself', async () => {
    const root = folder({
      'one/pay/SKILL.md': skillText('pay', 'First.'),
      'one/c/SKILL.md': skillText('C++'),
      'one/same/SKILL.md': skillText('same'),
      'two/pay/SKILL.md': skillText('pay', 'Second.'),
      'two/sharp/SKILL.md': skillText('C#'),
      'two/same': { symlink: '../one/same' },
      'one/team/same/SKILL.md': skillText('same', 'Another.'),
      'two/team-same': { symlink: '../one/team/same' },
    });
    const skills = await opened([join(root, 'one'), join(root, 'two')]);
    expect(idsOf(skills)).toEqual(['c', 'pay', 'same', 'sharp/c', 'team/same']);
    expect(await skills.search('second')).toEqual([]);
    expect(skills.diagnostics.filter(({ code }) => code === 'shadowed').map(({ path }) => path)).toEqual([
      join(root, 'two/pay/SKILL.md'),
    ]);
  });
});

describe('visibility', () => {
  const files = {
    'deploy/SKILL.md': skillText('deploy', 'Ships a release.', { fields: 'disable-model-invocation: true' }),
    'notes/SKILL.md': skillText('notes', 'Writes release notes.'),
  };

  it('keeps a manual-only skill out of search, and in the list', async () => {
    const skills = await opened(folder(files));
    expect(idsOf(skills)).toEqual(['deploy', 'notes']);
    expect((await skills.search('ship a release')).map(({ skill }) => skill.id)).toEqual(['notes']);
  });

  it('leaves no trace of a skill that a view hides', async () => {
    const view = (await opened(folder(files), { pin: ['notes'] })).where(({ id }) => id !== 'notes');
    expect([idsOf(view), view.get('notes'), view.pinned, await view.search('release notes')]).toEqual([
      ['deploy'],
      undefined,
      [],
      [],
    ]);
    expect((await view.route('/notes please')).skill).toBeUndefined();
    for (const id of ['notes', 'note']) {
      await expect(view.read(id, 'SKILL.md')).rejects.toMatchObject({ code: 'skill-not-found', hint: undefined });
    }
  });
});

it('finds a skill that is too deep by one way and within reach by a link', async () => {
  const deep = `${'a/'.repeat(10)}one`;
  const skills = await opened(folder({ [`${deep}/SKILL.md`]: skillText('one'), one: { symlink: deep } }));
  expect(idsOf(skills)).toEqual(['one']);
});

it('does not take a main file past its limit for a change on every refresh', async () => {
  const skills = await opened(folder({ 'big/SKILL.md': Buffer.alloc(5 << 20) }));
  await skills.refresh();
  expect([codesOf(skills), skills.revision]).toEqual([['file-too-large'], 0]);
});

it.each([Number.NaN, -1, 1.5])('refuses to search with a limit of %d', async (limit) => {
  const skills = await opened(folder({ 'one/SKILL.md': skillText('one') }));
  await expect(skills.search('one', { limit })).rejects.toMatchObject({ code: 'invalid-limit' });
});
