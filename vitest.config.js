import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = fileURLToPath(new URL('src', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^skillway$/, replacement: `${source}/skills/index.ts` },
      { find: /^skillway\/(\w+)$/, replacement: `${source}/$1/index.ts` },
    ],
  },
  test: {
    setupFiles: ['test/support/setup.js'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.*'], exclude: ['test/interop/**'] } },
      { extends: true, test: { name: 'interop', include: ['test/interop/*.test.*'], testTimeout: 300_000 } },
    ],
  },
});
