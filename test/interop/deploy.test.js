// The files of deploy/, with only their ports and paths changed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { publish } from '../../src/publish/index.ts';
import { Agent, fetch } from 'undici';
import { expect, it, onTestFinished } from 'vitest';
import { call, clientOn, eras, hearChanges, rpc } from '../server/faces.js';
import { bin } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { makeCertificate } from './certificate.js';
import { peerEnv, runPeer } from './peers.js';
import { freePort, startPostgres } from './postgres-server.js';

const TOKEN = 'deploy-0123456789abcdef';
const shipped = (name) => join(import.meta.dirname, '../../deploy', name);

function adapted(name, replacements) {
  const text = readFileSync(shipped(name), 'utf8');
  for (const old of Object.keys(replacements)) expect(text).toContain(old);
  return Object.entries(replacements).reduce((result, [old, next]) => result.replaceAll(old, next), text);
}

function start(program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: 'ignore' });
  const exited = once(child, 'close');
  const stop = () => (child.kill(), exited);
  onTestFinished(stop);
  return { stop };
}

/** Runs the unit's own command line. */
function startReplica(port, source, etc, publicUrl) {
  const unit = adapted('skillway@.service', { '%i': port, '/etc/skillway': etc, '${SKILLS}': source });
  const args = /^ExecStart=\/usr\/bin\/env skillway (.*)$/m.exec(unit)[1].split(' ');
  return start(process.execPath, [bin, ...args], { SKILLWAY_PUBLIC_URL: publicUrl });
}

function startNginx(port, [first, second], { certificate, key }) {
  const site = adapted('nginx.conf', {
    ':3001': `:${first}`,
    ':3002': `:${second}`,
    'listen 443': `listen 127.0.0.1:${port}`,
    '/etc/skillway/certificate.pem': certificate,
    '/etc/skillway/key.pem': key,
  });
  const root = folder();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary.join(' ')}\n${site} }`;
  writeFileSync(join(root, 'nginx.conf'), main);
  start('nginx', ['-p', root, '-c', 'nginx.conf', '-e', 'error.log'], { PATH: `${peerEnv.PATH}:/usr/sbin` });
}

it('has a unit that systemd accepts', async () => {
  const unit = join(folder(), 'skillway@3001.service');
  writeFileSync(unit, readFileSync(shipped('skillway@.service')));
  const { status, stderr } = await runPeer('systemd-analyze', ['verify', '--recursive-errors=no', unit]);
  expect([status, stderr.split('\n').filter((line) => line.includes('skillway'))]).toEqual([0, []]);
});

it('serves through nginx from two replicas, and goes on when one of them waits or stops', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const [to, etc, tls] = [await postgres.database(), folder({ tokens: `${TOKEN} tester` }), await makeCertificate()];
  const root = folder({ 'tides/SKILL.md': skillText('tides'), 'tides/a b%.md': 'Odd name.' });
  await publish(root, { to });
  const [port, unused, ...ports] = await Promise.all([1, 2, 3, 4].map(freePort));
  const site = `https://localhost:${port}`;
  const dispatcher = new Agent({ connect: { ca: readFileSync(tls.certificate), family: 4 } });
  onTestFinished(() => dispatcher.destroy());
  const send = (path, { headers, ...init } = {}) =>
    fetch(new URL(path, site), {
      ...init,
      headers: { authorization: `Bearer ${TOKEN}`, ...Object.fromEntries(new Headers(headers)) },
      dispatcher,
    });
  const statusOf = (...request) => send(...request).then(async (reply) => (await reply.text(), reply.status), String);
  const healthAt = (at) => fetch(`http://127.0.0.1:${at}/healthz`).then(({ status }) => status, String);
  async function expectAnswers() {
    for (let n = 0; n < 4; n++) expect(await statusOf('/mcp', rpc('modern', 'skills/list'))).toBe(200);
  }

  const first = startReplica(ports[0], to, etc, site);
  const waiting = startReplica(ports[1], to.replace(`:${postgres.port}/`, `:${unused}/`), etc, site);
  startNginx(port, ports, tls);
  await expect.poll(() => Promise.all([...ports.map(healthAt), statusOf('/healthz')])).toEqual([200, 503, 200]);
  await expectAnswers();
  await waiting.stop();
  startReplica(ports[1], to, etc, site);
  await expect.poll(() => healthAt(ports[1])).toBe(200);

  for (const era of eras) {
    const client = await clientOn(new StreamableHTTPClientTransport(new URL('/mcp', site), { fetch: send }), { era });
    const heard = await hearChanges(client, era);
    expect(await call(client, 'search_skills', { query: 'tides' })).toContain('tides');
    writeFiles(root, { [`${era}/SKILL.md`]: skillText(era) });
    await publish(root, { to });
    await expect.poll(() => heard).toContain('resources');
    await client.close();
  }
  for (const at of ports) {
    const metrics = await fetch(`http://127.0.0.1:${at}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(await metrics.text()).toMatch(/^skillway_requests_total\{operation="(?!\/healthz|\/metrics)/m);
  }
  expect(await (await send('/api/skills/tides/files/a%20b%25.md')).text()).toBe('Odd name.');
  expect(await statusOf('/', { headers: { origin: site } })).toBe(200);
  expect(await statusOf('/api/skills', { headers: { authorization: `Bearer ${'x'.repeat(30_000)}` } })).toBe(401);
  expect(await statusOf('/mcp', rpc('modern', 'tools/list', {}, { meta: { pad: 'x'.repeat(3e6) } }))).toBe(200);

  await first.stop();
  await expectAnswers();
});
