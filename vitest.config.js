import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };

const root = fileURLToPath(new URL('.', import.meta.url)).replaceAll('\\', '/');

export default defineConfig({
  // Tests run the built package, which Node loads itself, as it does for a user.
  resolve: {
    alias: [
      ...Object.entries(manifest.exports).map(([name, file]) => ({
        find: new RegExp(`^skillway${name.slice(1)}$`),
        replacement: `${root}${file.slice(2)}`,
      })),
      { find: /^(?:\.\.\/)+src\/(.*)\.ts$/, replacement: `${root}dist/$1.js` },
    ],
  },
  test: {
    server: { deps: { external: [/\/dist\//] } },
    setupFiles: ['test/support/setup.js'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.*'],
          exclude: ['test/interop/**'],
          // Many tests wait for a watcher, a timer or the disk, and leave their core to another.
          maxWorkers: availableParallelism() + 1,
          // Every process that a test starts would first read these certificates, and no test uses the network.
          env: { NODE_EXTRA_CA_CERTS: '' },
        },
      },
      {
        extends: true,
        test: {
          name: 'interop',
          include: ['test/interop/*.test.*'],
          testTimeout: 300_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
