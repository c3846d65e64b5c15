import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../disk/package-file.ts';

/** The built form of a file in `../programs`. A user's bundle finds it in a copy of its folder. */
export function programFile(name: 'download' | 'run-model'): string {
  // A CommonJS bundle has an empty `import.meta`.
  const copy = join(import.meta.dirname ?? __dirname, 'embedder');
  if (existsSync(join(copy, `${name}.js`))) return join(copy, `${name}.js`);
  const remedy = `Copy the folder node_modules/skillway/dist/embedder to ${copy}.`;
  return packageFile(`dist/embedder/${name}.js`, 'A local embedding model', remedy);
}

/** Starts a program that talks to us by messages. It ends when we do, and does not keep us from ending. */
export function startProgram(name: 'download' | 'run-model'): ChildProcess {
  const child = fork(programFile(name), {
    // Node's options may load hooks or open a debugger's port, which are meant for the parent.
    execArgv: [],
    // Extra certificates can triple Node's start-up, and only the download needs them.
    env: { ...process.env, NODE_OPTIONS: undefined, ...(name === 'run-model' && { NODE_EXTRA_CA_CERTS: undefined }) },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.unref();
  child.channel?.unref();
  return child;
}

/** Calls `listener` once, with the cause, when the program has ended or could not start. */
export function onEnd(child: ChildProcess, listener: (cause: string) => void): void {
  void new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (code, signal) => resolve(`its process ended with ${signal ?? `code ${code}`}`));
  }).then(listener);
}
