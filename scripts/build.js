// The library is compiled file by file. The command and the workers are bundled, so that they start sooner.
import { execSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, posix, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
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
    entryPoints: { skillway: 'src/cli/bin.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  buildWorker('worker', 'src/catalog/worker.ts').then(buildHook),
  buildCheck(),
  buildWorker('check-worker', 'src/authoring/check-worker.ts'),
  buildEmbedder(),
  buildConsole(),
]);

/** Writes one of the modules that src/built.d.ts declares. */
function writeBuiltModule(name, value) {
  mkdirSync('dist/built', { recursive: true });
  writeFileSync(`dist/built/${name}.js`, `export default ${JSON.stringify(value)};\n`);
}

/** The hook reads only this machine, so the code of remote sources and of providers is left out. */
async function buildHook() {
  const resolveLazy = ({ path }) => (/\/vectors\/|^#built\//.test(path) ? undefined : { external: true });
  await Promise.all([
    buildSingleFile({ hook: 'src/cli/hook-start.ts' }, resolveLazy),
    // It runs as a `vm.Script`, which cannot import, so the worker is inside it.
    buildSingleFile({ 'hook-main': 'src/cli/hook-main.ts' }, resolveLazy, { external: [] }),
  ]);
}

/** `check` seldom needs a remote source, and loads one from the compiled library. */
function buildCheck() {
  return buildSingleFile({ check: 'src/cli/check-main.ts' }, ({ path, resolveDir }) => {
    const file = relative('src', resolve(resolveDir, path)).replaceAll(sep, '/');
    const isRemote = path.startsWith('.') && /^sources\/(?!folder\/)/.test(file);
    return isRemote ? { external: true, path: posix.join('..', file.replace(/\.ts$/, '.js')) } : undefined;
  });
}

/** One command as one CommonJS file. `resolveLazy` may leave a dynamic import out of it. */
function buildSingleFile(entryPoints, resolveLazy, options) {
  const setup = (plugin) =>
    plugin.onResolve({ filter: /./ }, (what) => (what.kind === 'dynamic-import' ? resolveLazy(what) : undefined));
  return build({
    ...bundle,
    entryPoints,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    banner: {},
    define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
    plugins: [{ name: 'leave-out', setup }],
    ...options,
  });
}

async function buildWorker(name, entryPoint) {
  const { outputFiles } = await build({
    ...bundle,
    entryPoints: [entryPoint],
    format: 'cjs',
    banner: {},
    write: false,
  });
  writeBuiltModule(name, outputFiles[0].text);
}

/** The programs that fetch and run an embedding model, with the WebAssembly build of ONNX Runtime beside them. */
async function buildEmbedder() {
  const { metafile } = await build({
    ...bundle,
    entryPoints: ['src/embeddings/programs/download.ts', 'src/embeddings/programs/run-model.ts'],
    outdir: 'dist/embedder',
    metafile: true,
  });
  for (const name of ['ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'])
    copyFileSync(fileURLToPath(import.meta.resolve(`onnxruntime-web/${name}`)), `dist/embedder/${name}`);
  // The folder also works as a copy beside a user's bundle.
  writeFileSync('dist/embedder/package.json', '{ "type": "module" }\n');
  writeFileSync('dist/embedder/licenses.txt', licencesOf(metafile, '.'));
}

/** A bundle holds copies of its libraries, so their licences go with it. */
function licencesOf(metafile, root) {
  const paths = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(paths)]
    .sort((a, b) => a.localeCompare(b))
    .map((path) => {
      const name = path.split('node_modules/').at(-1);
      const folder = resolve(root, path);
      // ONNX Runtime's packages come without their licence file.
      if (name.startsWith('onnxruntime-')) return `${name}\n\n${mitLicence('Microsoft Corporation')}`;
      const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
      return `${name}\n\n${readFileSync(join(folder, file), 'utf8')}`;
    })
    .join('\n\n');
}

function mitLicence(holder) {
  return readFileSync('LICENSE', 'utf8').replace(/^Copyright .*/m, `Copyright (c) ${holder}`);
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
  const files = [...outputFiles, { path: 'licenses.txt', contents: licencesOf(metafile, 'src/console') }];
  const encoded = files.map(({ path, contents }) => [basename(path), Buffer.from(contents).toString('base64')]);
  writeBuiltModule('console', Object.fromEntries(encoded));
}
