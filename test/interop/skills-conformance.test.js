import { expect, test } from 'vitest';
import { serveCommand } from '../server/faces.js';
import { folder, skillText } from '../support/folders.js';
import { runPeer } from './peers.js';

const files = {
  'compost/SKILL.md': skillText('compost', 'Builds a compost heap.'),
  'compost/references/ratios.md': 'Three parts brown to one green.\r\n',
  'compost/assets/heap.bin': Buffer.from([0, 255]),
  // Served under a plain header, and first in every listing.
  'bees/SKILL.md': skillText('Bee Keeping', 'Use when: a hive swarms.', { fields: 'metadata:\n  hives: [1, 2]' }),
  'bees/references/swarms.md': 'Stay calm.\n',
};

test.each(['enumeration', 'manifest', 'directory'])('the skills %s scenario passes', async (scenario) => {
  const { url } = await serveCommand([folder(files)]);
  const args = ['server', '--url', url, '--scenario', `sep-2640-skills-${scenario}`, '--force'];
  const { status, stdout, stderr } = await runPeer('conformance', args, { cwd: folder() });
  expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  expect(status).toBe(0);
});
