import { createHash } from 'node:crypto';
import { openSkills } from 'skillway';
import { describe, expect, it, onTestFinished } from 'vitest';
import { skillText } from '../support/folders.js';

const image = Buffer.from([0x89, 0x50, 0x0d, 0x0a, 0x00, 0xff]);
const files = {
  'tides/SKILL.md': skillText('tides', 'Looks up high water for a harbour.', { body: 'Read the almanac.\r\n' }),
  'tides/references/50% off #1.md': 'first\r\nsecond\r\n',
  'tides/assets/chart.png': image,
  'tides/.env': 'SECRET=1\n',
  'tides/prod.env': 'SECRET=1\n',
  'tides/.docker/config.json': '{}',
  'tides/.env.example': 'SECRET=\n',
  'tides/node_modules/dependency/index.js': '',
  'bread/SKILL.md': skillText('bread', 'Schedules a sourdough bake.'),
};

/**
 * What every source must do. `publish(files)` puts `{ path: text | bytes }` in the source's kind of place, and
 * resolves to `{ source, update(files) }`, where `update` puts other files in place of them all.
 */
export function describeSource(kind, publish) {
  async function open(options) {
    const { source, update } = await publish(files);
    const skills = await openSkills(source, options);
    onTestFinished(() => skills.close());
    return { skills, update };
  }

  describe(`${kind}, as a source`, () => {
    it('lists, searches and loads its skills', async () => {
      const { skills } = await open();
      expect(skills.list().map(({ id }) => id)).toEqual(['bread', 'tides']);
      expect((await skills.search('when is high water'))[0].skill.id).toBe('tides');
      expect((await skills.load('tides')).body).toBe('\nRead the almanac.\r\n');
      expect(skills.diagnostics).toEqual([]);
    });

    it('gives every file byte for byte, with its size and digest', async () => {
      const { skills } = await open();
      const listed = await skills.files('tides');
      expect(listed.map(({ path }) => path)).toEqual([
        '.env.example',
        'SKILL.md',
        'assets/chart.png',
        'references/50% off #1.md',
      ]);
      for (const { path, size, digest } of listed) {
        const bytes = Buffer.from(files[`tides/${path}`]);
        expect(Buffer.from(await skills.read('tides', path))).toEqual(bytes);
        expect({ size, digest }).toEqual({
          size: bytes.length,
          digest: `sha256:${createHash('sha256').update(bytes).digest('hex')}`,
        });
      }
    });

    it('reads nothing that it does not list', async () => {
      const { skills } = await open();
      const paths = [
        '.env',
        'node_modules/dependency/index.js',
        '../bread/SKILL.md',
        '/SKILL.md',
        './SKILL.md',
        'assets',
        'assets/',
        '',
        'a\0b',
        'none.md',
      ];
      for (const path of paths)
        await expect(skills.read('tides', path), path).rejects.toMatchObject({ code: 'file-not-found' });
    });

    it('refuses a file over the size asked for', async () => {
      const { skills } = await open();
      await expect(skills.read('tides', 'assets/chart.png', { maxBytes: 5 })).rejects.toMatchObject({
        code: 'file-too-large',
      });
    });

    it('shows edits, additions and removals after a refresh', async () => {
      const { skills, update } = await open();
      await update({
        'tides/SKILL.md': skillText('tides', 'Predicts spring currents.'),
        'tides/new.md': 'new',
        'knots/SKILL.md': skillText('knots'),
      });
      await skills.refresh();
      expect(skills.list().map(({ id }) => id)).toEqual(['knots', 'tides']);
      expect((await skills.search('currents'))[0].skill.description).toBe('Predicts spring currents.');
      expect(await skills.search('sourdough')).toEqual([]);
      expect(await skills.paths('tides')).toEqual(['SKILL.md', 'new.md']);
    });

    it('changes nothing on a refresh that finds nothing new', async () => {
      const { skills } = await open();
      const { revision } = skills;
      await skills.refresh();
      expect(skills.revision).toBe(revision);
    });
  });
}
