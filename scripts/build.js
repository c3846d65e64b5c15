// The library is compiled file by file. The command and the indexing worker are bundled, so that they start sooner.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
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
  external: ['#worker', '@parcel/watcher', 'tsx', 'ai', '@ai-sdk/*', 'pg'],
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
  buildConsole(),
]);

async function buildConsole() {
  const { metafile } = await build({
    absWorkingDir: resolve('src/console'),
    entryPoints: { index: './index.html', icon: './icon.svg', main: './main.tsx', style: './styles/index.css' },
    outdir: resolve('dist/console'),
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    minify: true,
    metafile: true,
  });
  // The page holds copies of its libraries and its font, so their licences go with it.
  const names = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const licences = [...new Set(names)]
    .sort((a, b) => a.localeCompare(b))
    .map((path) => {
      const folder = resolve('src/console', path);
      const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      return `${path.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
    });
  writeFileSync('dist/console/licenses.txt', licences.join('\n\n'));
}
