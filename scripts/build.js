// The library is compiled file by file. The command and the workers are bundled, so that they start sooner.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, posix, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';
import { licencesOf } from './licences.js';

rmSync('dist', { recursive: true, force: true });

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const metafiles = [];

const bundle = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist/bin',
  minifySyntax: true,
  minifyWhitespace: true,
  alias: { '@parcel/watcher': '#built/watcher' },
  // Large packages that few commands load.
  external: ['#built/*', 'tsx', 'ai', 'pg'],
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
};

const commonJs = { format: 'cjs', outExtension: { '.js': '.cjs' }, banner: {} };

await Promise.all([
  buildLibrary(),
  build({
    ...bundle,
    entryPoints: { skillway: 'src/cli/bin.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    plugins: [{ name: 'english-zod', setup: keepEnglishZod }],
  }),
  buildWorker('worker', 'src/catalog/worker.ts').then(buildHook),
  buildCheck(),
  buildWorker('check-worker', 'src/authoring/check-worker.ts'),
  buildEmbedder(),
  buildConsole(),
  buildWatcher(),
]);
writeFileSync('dist/licenses.txt', licencesOf(metafiles));

/** Runs esbuild, and notes what went into the bundle. */
async function build(options) {
  const result = await esbuild.build({ ...options, metafile: true });
  metafiles.push(result.metafile);
  return result;
}

/** Zod's translations are half of its code, and every server would parse them as it starts. */
function keepEnglishZod(plugin) {
  plugin.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
    contents: "export { default as en } from './en.js';",
  }));
}

async function buildLibrary() {
  const [status] = await once(spawn('tsc --noCheck', { shell: true, stdio: 'inherit' }), 'exit');
  if (status !== 0) throw new Error('tsc failed.');
  await Promise.all([inlineDevDependencies(), buildSandbox()]);
}

/**
 * The library uses only a small part of some large packages. These are in `devDependencies`, so users do not install
 * them, and each compiled file that imports one gets that part in its place.
 */
function inlineDevDependencies() {
  const devImport = new RegExp(`(from |import\\()'(${Object.keys(manifest.devDependencies).join('|')})['/]`);
  const isBundledElsewhere = /^(cli|console|embeddings\/programs)\/|sandbox-process/;
  const entryPoints = readdirSync('src', { recursive: true })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => /(?<!\.d)\.ts$/.test(path) && !isBundledElsewhere.test(path))
    .map((path) => `dist/${path.replace(/ts$/, 'js')}`)
    .filter((file) => devImport.test(readFileSync(file, 'utf8')));
  const keepOwnImports = (plugin) =>
    plugin.onResolve({ filter: /^[.#]/ }, ({ importer }) =>
      entryPoints.some((file) => resolve(file) === importer) ? { external: true } : undefined,
    );
  return build({
    ...bundle,
    entryPoints,
    outbase: 'dist',
    outdir: 'dist',
    allowOverwrite: true,
    splitting: true,
    chunkNames: 'inlined/[name]-[hash]',
    external: ['#built/*', ...Object.keys(manifest.dependencies)],
    minifyWhitespace: false,
    // A program that is bundled as CommonJS has no `import.meta`.
    banner: {},
    plugins: [{ name: 'keep-own-imports', setup: keepOwnImports }],
  });
}

/** The sandbox library looks for its helper programs beside its code. Those for Windows are left out. */
async function buildSandbox() {
  const outdir = 'dist/agent/workspace';
  await build({ ...bundle, entryPoints: ['src/agent/workspace/sandbox-process.ts'], outdir });
  const vendor = fileURLToPath(new URL('../vendor', import.meta.resolve('@anthropic-ai/sandbox-runtime')));
  cpSync(vendor, `${outdir}/vendor`, { recursive: true, filter: (path) => !/(srt-win|\.ts)$/.test(path) });
}

/** @parcel/watcher without its install script. Its native code is in the packages under `optionalDependencies`. */
function buildWatcher() {
  return build({
    ...bundle,
    ...commonJs,
    entryPoints: { watcher: '@parcel/watcher' },
    outdir: 'dist/built',
    alias: {},
  });
}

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
    ...commonJs,
    define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
    plugins: [{ name: 'leave-out', setup }],
    ...options,
  });
}

async function buildWorker(name, entryPoint) {
  const { outputFiles } = await build({
    ...bundle,
    entryPoints: [entryPoint],
    ...commonJs,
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
  });
  for (const name of ['ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'])
    copyFileSync(fileURLToPath(import.meta.resolve(`onnxruntime-web/${name}`)), `dist/embedder/${name}`);
  // The folder also works as a copy beside a user's bundle.
  writeFileSync('dist/embedder/package.json', '{ "type": "module" }\n');
  writeFileSync('dist/embedder/licenses.txt', licencesOf([metafile]));
}

async function buildConsole() {
  const { metafile, outputFiles } = await esbuild.build({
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
  const files = [...outputFiles, { path: 'licenses.txt', contents: licencesOf([metafile], 'src/console') }];
  const encoded = files.map(({ path, contents }) => [basename(path), Buffer.from(contents).toString('base64')]);
  writeBuiltModule('console', Object.fromEntries(encoded));
}
