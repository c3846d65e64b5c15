// The library is compiled file by file. The command and the indexing worker are bundled, which halves their start-up.
import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
execSync('tsc --noCheck', { stdio: 'inherit' });

const bundle = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist/bin',
  minifySyntax: true,
  minifyWhitespace: true,
  // Native code, and large packages that few commands load.
  external: ['#worker', '@parcel/watcher', 'tsx', 'write-file-atomic', 'ai', '@ai-sdk/*', 'pg'],
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
};

await Promise.all([
  build({
    ...bundle,
    entryPoints: { skillway: 'src/cli/main.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  build({ ...bundle, entryPoints: { worker: 'src/catalog/worker.ts' } }),
  build({
    entryPoints: ['src/console/index.html'],
    outdir: 'dist/console',
    loader: { '.html': 'copy' },
  }),
]);
