import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { treeOf } from '../client/servers.js';
import { folder } from '../support/folders.js';
import { runPeer } from './peers.js';

describe.each(['client', 'source'])('the %s', (way) => {
  it.each(['no-prefetch', 'verify-digest', 'verify-size', 'verify-frontmatter'])('passes %s', async (name) => {
    const [cwd, results] = [folder(), folder()];
    const command = `"${process.execPath}" "${join(import.meta.dirname, 'conformance-client.js')}" ${way}`;
    const args = ['client', '--command', command, '--scenario', `sep-2640-client-${name}`, '--output-dir', results];
    const { status, stdout, stderr } = await runPeer('conformance', args, { cwd });
    expect(status, stdout + stderr).toBe(0);
    // A scenario that the client never entered is skipped, which the exit status does not show.
    const [, checks] = Object.entries(treeOf(results)).find(([path]) => path.endsWith('checks.json'));
    expect(JSON.parse(checks).map((check) => check.status)).toEqual(['SUCCESS']);
    expect(treeOf(cwd)).toEqual({});
  });
});
