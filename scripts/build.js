// The library is compiled file by file. The command and the indexing worker are bundled, so that they start sooner.
import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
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
  external: ['#built/*', '@parcel/watcher', 'tsx', 'ai', '@ai-sdk/*', 'pg'],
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
  buildWorker(),
  buildConsole(),
]);

/** Writes one of the modules that src/built.d.ts declares. */
function writeBuiltModule(name, value) {
  mkdirSync('dist/built', { recursive: true });
  writeFileSync(`dist/built/${name}.js`, `export default ${JSON.stringify(value)};\n`);
}

async function buildWorker() {
  const { outputFiles } = await build({
    ...bundle,
    entryPoints: ['src/catalog/worker.ts'],
    format: 'cjs',
    banner: {},
    write: false,
  });
  writeBuiltModule('worker', outputFiles[0].text);
}

async function buildConsole() {
  const { metafile, outputFiles } = await build({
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
    write: false,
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
  const files = [...outputFiles, { path: 'licenses.txt', contents: licences.join('\n\n') }];
  const encoded = files.map(({ path, contents }) => [basename(path), Buffer.from(contents).toString('base64')]);
  writeBuiltModule('console', Object.fromEntries(encoded));
}
