import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const bin = fileURLToPath(new URL('../../dist/bin/skillway.js', import.meta.url));

/** Runs a program to its end. Resolves to `{ status, stdout, stderr }`, whatever the status. */
export function runProgram(program, args, { cwd, env, input = '' } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr });
    });
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs the built command. */
export const skillway = (args, options) => runProgram(process.execPath, [bin, ...args], options);
