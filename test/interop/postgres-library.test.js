// A library that is published keeps what a host on the publisher's machine would know of its skills.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { publish, rollBack } from '../../src/publish/index.ts';
import { connect } from 'skillway/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { call, serve } from '../server/faces.js';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

it('a replica shows the source and commit of the lock, through an update and a rollback', async () => {
  const to = await postgres.database();
  const root = folder({ '.agents/library/acme-skills/tides/SKILL.md': skillText('tides') });
  const from = (commit) => ({ source: 'github:acme/skills', commit: commit.repeat(40) });
  async function publishAt(commit) {
    writeFiles(root, { 'skillway-lock.json': JSON.stringify({ library: { 'acme-skills/tides': from(commit) } }) });
    return (await publish(join(root, '.agents/library'), { to, as: 'library' })).published;
  }
  await publishAt('a');
  const replica = await opened(to);
  const loaded = () => replica.refresh().then(() => replica.load('tides'));
  expect(await loaded()).toMatchObject({ location: 'acme-skills/tides/SKILL.md', provenance: from('a') });
  expect((await publishAt('a')).changed).toEqual([]);
  await publishAt('b');
  expect((await loaded()).provenance).toEqual(from('b'));
  await rollBack({ to });
  expect((await loaded()).provenance).toEqual(from('a'));
});

it('a local server of the database gives scripts a folder, and honours a policy file', async () => {
  const to = await postgres.database();
  const files = {
    'tides/SKILL.md': skillText('tides'),
    'tides/table.sh': '#!/bin/sh\necho high\n',
    'wipe/SKILL.md': skillText('wipe'),
    'wipe/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
  };
  await publish(folder(files), { to });
  const client = await connect(serve({ skills: to, cache: folder() }));
  const [, home] = /folder="([^"]+)"/.exec(await call(client, 'load_skill', { name: 'tides' }));
  expect(execFileSync(join(home, 'table.sh'), { encoding: 'utf8' })).toBe('high\n');
  expect(await call(client, 'load_skill', { name: 'wipe' })).toContain('No skill is named');
});
