// Starts `skillway hook`. Compiling its program is a quarter of its time, so V8's compiled code is kept in the cache.
// `module.enableCompileCache` does the same from Node 22.1 on, but leaves out what is compiled on first use.
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { cacheFolder } from '../catalog/cache-folder.ts';
import { writeAtomically } from '../disk/write-atomically.ts';
import { stampOf } from '../sources/folder/stamp.ts';
import type * as HookProgram from './hook-main.ts';

const CHECKSUM_BYTES = 4;

const program = join(__dirname, 'hook-main.cjs');
const compiled = join(cacheFolder(), 'compiled-v1', `${crc32(program)}-${process.version}`);
/**
 * The seed of the checksum. V8 itself does not notice a damaged cache, or one for another program of the same length.
 */
const seed = crc32(stampOf(statSync(program)));

/** The cached code will be run, so it is used only if this user owns the file. */
function readCompiled(): Buffer | undefined {
  try {
    if (statSync(compiled).uid !== (process.getuid?.() ?? 0)) return undefined;
    const bytes = readFileSync(compiled);
    const code = bytes.subarray(CHECKSUM_BYTES);
    return bytes.readUInt32LE() === crc32(code, seed) ? code : undefined;
  } catch {
    return undefined;
  }
}

function saveCompiled(code: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(code, seed));
  mkdirSync(dirname(compiled), { recursive: true, mode: 0o700 });
  writeAtomically(compiled, Buffer.concat([checksum, code]), { newMode: 0o600 });
}

const source = `(function (module, require, __filename, __dirname) {${readFileSync(program, 'utf8')}\n})`;
const script = new Script(source, { filename: program, cachedData: readCompiled() });
const loaded = { exports: {} as typeof HookProgram };
script.runInThisContext()(loaded, require, program, __dirname);

loaded.exports
  .main()
  // Cache only after a run that searched. Any other run has compiled little of what the next one needs.
  .then((hasSearched) => hasSearched && script.cachedDataRejected !== false && saveCompiled(script.createCachedData()))
  .catch(() => {});
