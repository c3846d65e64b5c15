import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

fc.configureGlobal({ seed: 20_270_102 });

// No test may touch the user's own home, cache or settings.
const home = mkdtempSync(join(tmpdir(), 'skillway-home-'));
for (const name of Object.keys(process.env)) if (/^(SKILLWAY|XDG)_/.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: home, USERPROFILE: home, LOCALAPPDATA: home, NO_COLOR: '1' });
// Commands would download the embedding model.
process.env.SKILLWAY_EMBEDDINGS = 'off';
afterAll(() => rmSync(home, { recursive: true, force: true }));
