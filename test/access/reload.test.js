import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { skill } from 'skillway/framework';
import { describe, expect, test } from 'vitest';
import { eras, hearChanges, serve, serveCommand } from '../server/faces.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { ask, bearer, get, signedIn } from './company.js';

const [STAFF, ADMIN, NEW] = ['staff', 'admin', 'new'].map((name) => `${name}-0123456789abcdef`);
const tokensText = `${STAFF} staff\n${ADMIN} admin platform\n`;
const policyText = (skills) =>
  JSON.stringify({
    version: 1,
    rules: [
      { groups: '*', skills },
      { groups: 'platform', usage: true },
    ],
  });
const library = { 'shared/style/SKILL.md': skillText('style'), 'finance/payroll/SKILL.md': skillText('payroll') };

async function team(patterns = ['**', '!finance/payroll'], from = '') {
  const [root, settings] = [folder(library), folder({ tokens: tokensText, policy: policyText(patterns) })];
  const [tokensFile, policy, heard] = [join(settings, 'tokens'), join(settings, 'policy'), []];
  const server = serve({ skills: join(root, from), tokensFile, policy, onError: ({ code }) => heard.push(code) });
  const { url } = await server.listen({ port: 0 });
  const json = async (path, token) => (await get(url, path, token)).json();
  return {
    server,
    url,
    root,
    settings,
    tokensFile,
    policy,
    heard,
    skills: await server.ready,
    ids: async () => (await json('/api/skills', STAFF)).skills.map(({ id }) => id).join(' '),
    health: () => json('/healthz'),
    problems: async (token) => (await get(url, '/api/console/problems', token)).text(),
    status: async (token) => (await ask(url, token)).status,
  };
}

describe('an exclusion that matches no skill', () => {
  test('suspends its rule until it matches again, and says why to those who may see usage', async () => {
    const { root, skills, ids, health, problems, heard } = await team();
    expect([await ids(), await health()]).toEqual(['style', { status: 'ok' }]);
    renameSync(join(root, 'finance'), join(root, 'money'));
    await skills.refresh();
    expect([await ids(), await health(), heard]).toEqual(['', { status: 'degraded' }, ['unmatched-exclusion']]);
    expect(await problems(ADMIN)).toContain('!finance/payroll');
    expect(await problems(STAFF)).not.toContain('payroll');
    renameSync(join(root, 'money'), join(root, 'finance'));
    await skills.refresh();
    expect([await ids(), await health()]).toEqual(['style', { status: 'ok' }]);
  });

  test('holds for an unlisted skill too, which can itself be excluded', async () => {
    const root = folder(library);
    const unlisted = (name) =>
      skill({ name, description: 'In code.', instructions: 'Do it.', hideFromDiscovery: true });
    const server = serve({
      skills: [root, unlisted('aside'), unlisted('secret')],
      tokens: tokensText,
      policy: JSON.parse(policyText(['**', '!finance/payroll', '!secret'])),
    });
    const { url } = await server.listen({ port: 0 });
    const seen = [];
    for (const [from, to] of [
      ['finance', 'finance'],
      ['finance', 'money'],
      ['money', 'finance'],
    ]) {
      renameSync(join(root, from), join(root, to));
      await (await server.ready).refresh();
      const read = await ask(url, STAFF, 'resources/read', { uri: 'skill://aside/SKILL.md' });
      seen.push((await read.text()).includes('Do it.'));
    }
    expect(seen).toEqual([true, false, true]);
  });

  test.each(eras)('is announced, but what it hid never is (%s)', async (era) => {
    const { root, skills, url } = await team();
    const heard = await hearChanges(await signedIn(url, STAFF, { era }), era, ['skill://payroll/SKILL.md']);
    for (const [from, to] of [
      ['finance', 'money'],
      ['money', 'finance'],
    ]) {
      const before = heard.length;
      renameSync(join(root, from), join(root, to));
      await skills.refresh();
      await expect.poll(() => heard.slice(before)).toContain('resources');
    }
    expect(heard.join()).not.toContain('payroll');
  });

  test.each([
    ['!finance/payroll', 'finance', ''],
    ['!fin/payroll', '', ''],
    ['!finance/pay', '', ''],
    ['!finance/tax*', '', ''],
    ['!money/*/secret', '', ''],
    ['!FINANCE/pay*', '', 'style'],
    ['!finance/*/secret', '', 'payroll style'],
    ['!**/drafts', '', 'payroll style'],
  ])('is judged by its fixed part: %s, served from "%s"', async (exclusion, from, expected) => {
    expect(await (await team(['**', exclusion], from)).ids()).toBe(expected);
  });
});

describe('the token file', () => {
  test('is read again when it changes, and the streams of a removed token end', async () => {
    const { url, tokensFile, status, health } = await team();
    const stream = await fetch(url, { headers: { ...bearer(STAFF), accept: 'text/event-stream' } });
    expect(stream.status).toBe(200);
    writeFileSync(tokensFile, `${NEW} newcomer\n`);
    await stream.text();
    expect([await status(STAFF), await status(NEW), await health()]).toEqual([401, 200, { status: 'ok' }]);
  });

  test.each([
    ['is empty', '', 401],
    ['is gone', undefined, 401],
    ['is not text', Buffer.from([0, 1, 2, 255]), 401],
    ['has a bad line', `short name\n${ADMIN} admin\n`, 200],
    ['has a token twice', `${ADMIN} admin\n${ADMIN} again\n`, 200],
  ])('keeps no removed token when it %s', async (_, content, adminStatus) => {
    const { server, tokensFile, status, health, heard } = await team();
    expect(await status(STAFF)).toBe(200);
    if (content === undefined) rmSync(tokensFile);
    else writeFileSync(tokensFile, content);
    server.reload();
    expect([await status(STAFF), await status(), await status(ADMIN)]).toEqual([401, 401, adminStatus]);
    expect([await health(), heard[0]]).toEqual([{ status: 'degraded' }, 'tokens-not-reloaded']);
  });

  test('leaves a server without a policy closed when it is emptied', async () => {
    const tokensFile = join(folder({ tokens: tokensText }), 'tokens');
    const server = serve({ tokensFile });
    const { url } = await server.listen({ port: 0 });
    writeFileSync(tokensFile, '');
    server.reload();
    expect((await ask(url)).status).toBe(401);
  });

  test('is followed through a link that is swapped above it', async () => {
    const root = folder({ 'first/tokens': tokensText, 'second/tokens': NEW, data: { symlink: 'first' } });
    const { url } = await serve({ tokensFile: join(root, 'data/tokens') }).listen({ port: 0 });
    symlinkSync('second', join(root, 'next'));
    renameSync(join(root, 'next'), join(root, 'data'));
    await expect.poll(async () => (await ask(url, NEW)).status).toBe(200);
  });

  test('is warned of when a group differs from the policy only by case', async () => {
    const { server, tokensFile, heard } = await team();
    writeFileSync(tokensFile, tokensText.replace('platform', 'Platform'));
    server.reload();
    expect(heard).toEqual(['unmatched-group']);
  });
});

test('the policy is read again when it changes, and a bad one leaves the last good one, loudly', async () => {
  const { server, url, policy, settings, ids, health, problems, heard } = await team();
  const read = async () => (await ask(url, STAFF, 'resources/read', { uri: 'skill://style/SKILL.md' })).text();
  expect(await read()).toContain('Explains style');
  writeFileSync(policy, policyText('finance'));
  await expect.poll(ids).toBe('payroll');
  expect(await read()).not.toContain('Explains style');

  writeFileSync(policy, 'rules: [');
  await expect.poll(health).toEqual({ status: 'degraded' });
  expect([await ids(), heard]).toEqual(['payroll', ['policy-not-reloaded']]);
  expect(await problems(ADMIN)).toContain('The last good policy');
  expect(await problems(ADMIN)).not.toContain(settings);

  writeFileSync(policy, policyText(['**', '!money']));
  server.reload();
  expect([await ids(), heard[1]]).toEqual(['', 'unmatched-exclusion']);
  writeFileSync(policy, policyText('**'));
  server.reload();
  expect([await ids(), await health()]).toEqual(['payroll style', { status: 'ok' }]);
});

test.skipIf(process.platform === 'win32')('SIGHUP reloads, and the log says what is wrong', async () => {
  const root = folder({ tokens: tokensText, policy: policyText('**') });
  const { child, url } = await serveCommand(
    [folder(library), '--tokens-file', 'tokens', '--policy', 'policy'],
    {},
    root,
  );
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  writeFiles(root, { tokens: NEW, policy: policyText(['**', '!money']) });
  child.kill('SIGHUP');
  await expect.poll(() => log).toContain('SIGHUP');
  expect([(await ask(url, STAFF)).status, (await ask(url, NEW)).status]).toEqual([401, 200]);
  await expect.poll(() => log).toMatch(/^error: Rule 1 of the policy grants no skills.*"!money"/m);
});
