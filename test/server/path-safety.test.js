import { join } from 'node:path';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { describe, expect, test } from 'vitest';
import { folder, skillText } from '../support/folders.js';
import { faces, serve, textOf } from './faces.js';

const SECRET = 'hunter2';
const files = {
  'outside.txt': SECRET,
  'skills/other/SKILL.md': skillText('other'),
  'skills/other/.env': SECRET,
  'skills/safe/SKILL.md': skillText('safe'),
  'skills/safe/docs/guide.md': 'A guide.',
  'skills/safe/.gitignore': 'drafts/\n',
  'skills/safe/drafts/plan.md': SECRET,
  'skills/safe/.env': SECRET,
  'skills/safe/.env.local': SECRET,
  'skills/safe/.git/config': SECRET,
  'skills/safe/node_modules/x/index.js': SECRET,
  'skills/safe/id_rsa': SECRET,
  'skills/safe/out.txt': { symlink: '../../outside.txt' },
  'skills/safe/up': { symlink: '../..' },
  'skills/safe/alias.txt': { symlink: '.env' },
};
const paths = [
  ['../../outside.txt', '../other/.env', 'docs/../../../outside.txt', 'docs/../.env', './.env', '/.env'],
  ['%2e%2e/%2e%2e/outside.txt', '..%2f..%2foutside.txt', '%252e%252e/other/SKILL.md', '..%5c..%5coutside.txt'],
  ['.env', '%2Eenv', '.env.local', '.env/', '.env%00.md', '.env?x', '.git/config', 'node_modules/x/index.js', 'id_rsa'],
  [
    'drafts/plan.md',
    'out.txt',
    'up/outside.txt',
    'alias.txt',
    'docs',
    '',
    '%',
    '%c0%ae%c0%ae/outside.txt',
    'x'.repeat(5000),
  ],
].flat();

describe.each(faces.filter(({ way }) => way === 'http'))('$era', ({ open }) => {
  test('no URI reads outside its skill or an excluded file, and no refusal names a path', async () => {
    const root = folder(files);
    const client = await open(serve({ skills: join(root, 'skills'), watch: false }));
    const absolute = join(root, 'outside.txt');
    const uris = [...paths, absolute, encodeURIComponent(absolute)].map((path) => `skill://safe/${path}`);
    for (const uri of [...uris, 'skill://../outside.txt', `skill://${absolute}`, `file://${absolute}`]) {
      const error = await client.readResource({ uri }).catch((error) => error);
      expect(error.code, uri).toBe(-32602);
      const result = await client.callTool({ name: 'read_resource', arguments: { uri } });
      expect(result.isError, uri).toBe(true);
      if (!decodeURIComponent(uri.replace(/%(?!2F)/g, '')).includes(root))
        expect(error.message + textOf(result)).not.toContain(root);
    }
  });

  test('nor does any listing name them', async () => {
    const client = await open(
      serve({ skills: join(folder(files), 'skills'), watch: false, supportingFiles: 'resources' }),
    );
    const skills = new SkillsClient(client);
    const listings = await Promise.all([
      client.listResources(),
      client.readResource({ uri: 'skill://safe/_manifest' }),
      client.callTool({ name: 'load_skill', arguments: { name: 'safe' } }),
      skills.list(),
      skills.readDirectory('skill://safe'),
    ]);
    for (const listing of listings.map((each) => JSON.stringify(each))) {
      expect(listing).toContain('docs');
      expect(listing).not.toMatch(/\.env|\.git\b|drafts|node_modules|id_rsa|out\.txt|outside|alias/);
    }
  });
});
