import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveCommand } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { runPeer } from './peers.js';

const fixture = join(import.meta.dirname, '../fixtures/framework/conformance-server.ts');

/** The only expected failures. Tasks are an optional extension, which the server does not declare. */
const isExpectedToFail = (scenario) => scenario.startsWith('tasks-');

test.each([
  ['2025-11-25', 33],
  ['2026-07-28', 40],
])('the core server scenarios of %s pass', async (revision, count) => {
  const { url } = await serveCommand([fixture]);
  const args = ['server', '--url', url, '--requirements', revision];
  const { status, stdout } = await runPeer('conformance', args, { cwd: folder() });
  const results = Array.from(stdout.matchAll(/^\S+ (\S+): \d+ passed, (\d+) failed/gm))
    .map(([, scenario, failed]) => ({ scenario, failed: Number(failed) }))
    .filter(({ scenario }) => !isExpectedToFail(scenario));
  expect(results.filter(({ failed }) => failed > 0)).toEqual([]);
  expect(results).toHaveLength(count);
  expect(status).toBe(0);
});
