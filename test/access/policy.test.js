import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inputRequired } from 'skillway/server';
import { connect } from 'skillway/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { call, eras, hearChanges, rpc, serve } from '../server/faces.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { ask, bearer, company, get, refusalOf, say, SECRET, signedIn, tokens } from './company.js';

const library = {
  'eng/deploy/SKILL.md': skillText('deploy'),
  'eng/keys/rotate/SKILL.md': skillText('rotate'),
  'engine/tune/SKILL.md': skillText('tune'),
  'sales/eng/demo/SKILL.md': skillText('demo'),
  'café (old)/menu.skill.md': skillText('menu'),
};

/** Asks as a caller whom the program around the server has signed in. */
async function idsFor(policy, groups, skills = folder(library)) {
  const server = serve({ skills, policy, watch: false });
  const authInfo = { token: '', clientId: 'test', scopes: [], extra: { groups } };
  const response = await server.fetch(new Request('http://localhost/api/skills'), { authInfo });
  return (await response.json()).skills.map(({ id }) => id).join(' ');
}
const saved = (content) => join(folder({ 'policy.yaml': content }), 'policy.yaml');

describe('rules', () => {
  test.each([
    ['eng', 'deploy rotate'],
    ['./eng/', 'deploy rotate'],
    ['/eng/**', 'deploy rotate'],
    ['eng\\keys', 'rotate'],
    ['eng*', 'deploy rotate tune'],
    ['**/eng', 'demo deploy rotate'],
    ['*/deploy/SKILL.md', 'deploy'],
    ['*', 'demo deploy menu rotate tune'],
    ['café (old)'.normalize('NFD'), 'menu'],
    ['deploy', ''],
    ['Eng', ''],
    [['!eng/Keys', 'eng'], 'deploy'],
    [['!eng'], ''],
    [[], ''],
  ])('%j grants "%s"', async (skills, ids) => {
    expect(await idsFor({ version: 1, rules: [{ groups: 'a', skills }] }, ['a'])).toBe(ids);
  });

  test.each([
    ['!skills/payroll', 'other style'],
    ['!**/payroll', 'other style'],
    ['!**/none', 'kit other payroll style'],
  ])('with %s grant a root skill only if they hide no skill in its folder', async (exclusion, ids) => {
    const kit = folder({
      'SKILL.md': skillText('kit'),
      'skills/payroll/SKILL.md': skillText('payroll'),
      'skills/style/SKILL.md': skillText('style'),
    });
    const policy = { version: 1, rules: [{ groups: '*', skills: ['**', exclusion] }] };
    expect(await idsFor(policy, [], [kit, folder({ 'SKILL.md': skillText('other') })])).toBe(ids);
  });

  test('add up over groups, and an exclusion holds only in its own', async () => {
    const rules = [
      { groups: '*', skills: ['eng', '!eng/keys'] },
      { groups: 'security', skills: 'eng/keys' },
    ];
    expect(await idsFor({ version: 1, rules }, [])).toBe('deploy');
    expect(await idsFor({ version: 1, rules }, ['security'])).toBe('deploy rotate');
  });

  test('that match no skill are reported', async () => {
    const heard = [];
    const policy = { version: 1, rules: [{ groups: '*', skills: ['eng', 'deploy', '!eng/key'] }] };
    await serve({ skills: folder(library), policy, onError: ({ message }) => heard.push(message) }).ready;
    expect(heard).toEqual([
      'Rule 1 of the policy grants no skills, because its exclusion "!eng/key" matches no skill.',
      'The policy\'s "deploy" matches no skill.',
    ]);
  });

  test('that match only a copy of another skill are not', async () => {
    const heard = [];
    const text = '---\nname: tax\ndescription: Tax tables.\n---\n';
    const policy = { version: 1, rules: [{ groups: '*', skills: ['a', 'b'] }] };
    const skills = folder({ 'a/tax/SKILL.md': text, 'b/tax/SKILL.md': text });
    await serve({ skills, policy, onError: ({ message }) => heard.push(message) }).ready;
    expect(heard).toEqual([]);
  });
});

describe('the file', () => {
  const text =
    'version: 1\nrules:\n  # Engineers.\n  - groups: [0123]\n    skills:\n      - eng\n    tools:\n    usage: Yes\n';
  test.each([
    ['plain', text],
    ['with a mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['with no-break spaces', text.replaceAll(' ', '\u00a0')],
    ['in UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['as JSON', JSON.stringify({ version: 1, rules: [{ groups: ['0123'], skills: 'eng', usage: true }] }, null, '\t')],
  ])('is read %s', async (_, content) => {
    expect(await idsFor(saved(content), ['0123'])).toBe('deploy rotate');
  });

  test.each([
    ['', 'has no version'],
    ['rules: []', 'has no version'],
    ['version: 2\nrules: []', 'has version 2'],
    ['version: 1\nrules:\n  - groups: a\n    skils: b', 'skils'],
    ['version: 1\nrules:\n  - skills: b', 'Name a group'],
    ['version: 1\nrules:\n  - groups: *\n', 'Put quotes'],
    ['version: 1\nrules:\n  - groups: a\n    skills:\n      - a\n      - !a/b\n', 'Put quotes'],
    ['version: 1\nrules:\n  - groups: a\n    skills: [a, ! a/b]', 'Put quotes'],
    ['version: 1\nrules:\n  - groups: a\n    tools: ["*", "!{a,b}"]', 'in place of {a,b}'],
    ['version: 1\nrules:\n  - groups: a\n    skills: [a, “!a/b”]', 'straight quotes'],
    ['version: 1\nrules:\n  - groups: a\n    skills: a\n    skills: b', 'policy.yaml:5'],
    ['version: 1\nrules:\n  - groups: a\n    usage: sometimes', 'usage'],
    ['// Who sees what\n{"version": 1, "rules": []}', ':1 has a // comment'],
    [Buffer.from('version: 1 # caf\xe9', 'latin1'), 'UTF-8'],
  ])('%j stops the start', (content, words) => {
    expect(refusalOf({ policy: saved(content) })).toContain(words);
  });

  test('must exist', () => {
    expect(refusalOf({ policy: join(folder(), 'gone.yaml') })).toContain('gone.yaml cannot be read');
  });
});

test('a policy is never served without callers to hold to it', async () => {
  const server = serve({ skills: folder(library), policy: { version: 1, rules: [{ groups: '*', skills: '*' }] } });
  await expect(server.listen({ port: 0, public: true })).rejects.toThrow('needs sign-in');
  await expect(connect(server)).rejects.toThrow('only over HTTP');
  expect((await server.fetch(new Request('http://localhost/llms.txt'))).status).toBe(401);
});

test('a caller whom no rule names has only the empty catalog', async () => {
  const client = await signedIn((await company()).url, tokens.nobody);
  expect((await client.listResources()).resources).toEqual([]);
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(['skill']);
  expect((await client.listTools()).tools).toHaveLength(4);
});

test('a pin, a prompt file and a later definition are held to the policy too', async () => {
  const promptFolders = folder({ 'close-books.md': `---\ndescription: ${SECRET}\n---\nClose them.` });
  const { server, url } = await company({ pin: ['payroll'], budget: 780, promptFolders });
  const offered = async (token) =>
    (await (await ask(url, token)).text()) + (await (await ask(url, token, 'prompts/list')).text());
  await offered(tokens.support);
  server.update({ tools: ['open_late', 'refund'].map((name) => ({ name, handler: () => say('') })) });
  expect(await offered(tokens.finance)).toMatch(/payroll.*refund.*close-books/s);
  expect(await offered(tokens.support)).toContain('open_late');
  expect(await offered(tokens.support)).not.toMatch(/payroll|refund|close-books/);
});

test('an excluded skill stays hidden when the folder above it becomes a skill', async () => {
  const heard = [];
  const { url } = await serve({
    skills: folder({
      'finance/SKILL.md': skillText('finance'),
      'finance/payroll/SKILL.md': skillText('payroll', SECRET),
      'fin/SKILL.md': skillText('fin'),
    }),
    tokens: `${tokens.support} helpdesk`,
    policy: { version: 1, rules: [{ groups: '*', skills: ['**', '!Finance/payroll', '!*/drafts'] }] },
    onError: ({ hint }) => heard.push(hint),
  }).listen({ port: 0 });
  const { skills } = await (await get(url, '/api/skills', tokens.support)).json();
  expect(skills.map(({ id }) => id)).toEqual(['fin']);
  expect((await get(url, '/api/skills/finance/files/payroll/SKILL.md', tokens.support)).status).toBe(404);
  expect(heard[0]).toContain('a part of finance/SKILL.md');
});

test('a handler reaches internal tools, but none that its caller lacks', async () => {
  const inputSchema = z.object({ name: z.string() });
  const { url } = await company({
    tools: [{ name: 'open_relay', inputSchema, handler: ({ name }, context) => context.callTool(name) }],
    unlistedTools: [{ name: 'refund', handler: () => say('refunded') }],
    internalTools: [{ name: 'clock', handler: () => say('noon') }],
  });
  const client = await signedIn(url, tokens.support);
  expect(await call(client, 'open_relay', { name: 'clock' })).toBe('noon');
  expect(await call(client, 'open_relay', { name: 'refund' })).toContain('Tool "refund" not found');
});

test('a mirrored header does not give a hidden tool away', async () => {
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  const { url } = await company({ tools: [{ name: 'where', inputSchema, handler: () => say('') }] });
  const errorFor = async (token) =>
    (await (await ask(url, token, 'tools/call', { name: 'where', arguments: { region: 'north' } })).json()).error;
  expect((await errorFor(tokens.finance)).code).toBe(-32020);
  expect((await errorFor(tokens.support)).message).toContain('Unknown tool');
});

test('one user cannot go on with the requestState of another user of the same client', async () => {
  const handler = (_, { requestState }) => (requestState ? say('done') : inputRequired({ requestState: 'step' }));
  const server = serve({ tools: [{ name: 'steps', handler }] });
  const send = async (subject, params) => {
    const request = new Request('http://localhost/mcp', rpc('modern', 'tools/call', { name: 'steps', ...params }));
    return (await server.fetch(request, { authInfo: { clientId: 'agent', extra: { subject } } })).json();
  };
  const { requestState } = (await send('user-1')).result;
  expect(await send('user-2', { requestState })).toHaveProperty('error');
  expect(await send('user-1', { requestState })).toHaveProperty('result.content');
});

test("an entity tag from another group's answer earns nothing", async () => {
  const { url } = await company();
  const etag = (await get(url, '/api/skills/payroll', tokens.finance)).headers.get('etag');
  const again = (token) =>
    fetch(new URL('/api/skills/payroll', url), { headers: { ...bearer(token), 'if-none-match': etag } });
  expect(
    (await Promise.all([tokens.finance, tokens.support, undefined].map(again))).map(({ status }) => status),
  ).toEqual([304, 404, 401]);
});

test('a hidden namesake lends neither its text nor its problems', async () => {
  const skills = folder({
    'finance/review/SKILL.md': skillText('review', 'Reviews.', { body: SECRET }),
    'shared/review/SKILL.md': skillText('review', 'Reviews.', { body: 'Open to all.' }),
  });
  const { url } = await company({ skills });
  expect(await call(await signedIn(url, tokens.support), 'load_skill', { name: 'review' })).toContain('Open to all.');
  expect(await call(await signedIn(url, tokens.finance), 'load_skill', { name: 'review' })).toContain(SECRET);
  expect(await call(await signedIn(url, tokens.support), 'load_skill', { name: 'review' })).toContain('Open to all.');
  const problems = async (token) => (await (await get(url, '/api/console/problems', token)).json()).problems;
  expect(await problems(tokens.support)).toEqual([]);
  expect((await problems(tokens.finance)).map(({ code }) => code)).toContain('duplicate-name');
});

describe.each(eras)('%s', (era) => {
  const uris = ['skill://payroll/SKILL.md', 'skill://payroll/rates.md', 'doc://books', 'doc://open'];
  async function listening() {
    const made = await company({ watch: false });
    const hear = async (token) => {
      const client = await signedIn(made.url, token, { era });
      await client.listTools();
      return hearChanges(client, era, uris);
    };
    const [finance, support] = [await hear(tokens.finance), await hear(tokens.support)];
    await expect
      .poll(async () => (await get(made.url, '/metrics', tokens.finance)).text())
      .toContain('skillway_listeners 2');
    /** Whatever was sent before has arrived once this has. */
    const settle = async () => {
      made.server.notify.resourceUpdated('doc://open');
      await expect.poll(() => support).toContain('doc://open');
    };
    return { ...made, finance, support, settle };
  }

  test('changes to what a caller may not see are not announced to them', async () => {
    const { server, root, skills, finance, support, settle } = await listening();
    writeFiles(root, { 'finance/payroll/SKILL.md': skillText('payroll', 'Edited.') });
    await skills.refresh();
    await expect.poll(() => finance).toEqual(expect.arrayContaining(['resources', 'tools', uris[0], uris[1]]));
    for (const uri of uris.slice(0, 3)) server.notify.resourceUpdated(uri);
    rmSync(join(root, 'finance'), { recursive: true });
    await skills.refresh();
    await expect.poll(() => finance.filter((each) => each === uris[0])).toHaveLength(3);
    await settle();
    expect(support).toEqual(['doc://open']);
  });

  test('a skill that moves out of sight is announced, and its cached answer is gone', async () => {
    const { root, url, skills, support } = await listening();
    const read = async () => (await ask(url, tokens.support, 'resources/read', { uri: 'skill://tea/SKILL.md' })).json();
    expect(await read()).toHaveProperty('result');
    renameSync(join(root, 'shared/tea'), join(root, 'finance/tea'));
    await skills.refresh();
    await expect.poll(() => support).toEqual(['resources', 'tools']);
    expect(await read()).toHaveProperty('error');
  });
});

test("the console's stream tells only of the caller's skills", async () => {
  const { server, root, url, skills } = await company({ watch: false });
  const stream = await get(url, '/api/console/changes', tokens.support);
  for (const path of ['finance/payroll', 'shared/tea']) {
    writeFiles(root, { [`${path}/SKILL.md`]: skillText(path.split('/')[1], 'Edited.') });
    await skills.refresh();
  }
  const [text] = await Promise.all([stream.text(), server.close()]);
  expect(text.match(/data: /g)).toHaveLength(1);
});
