// Where the files of a skill in code are.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of the file that is calling `callee`. */
export function callerFolder(callee: (...args: any[]) => unknown): string | undefined {
  const usual = { prepareStackTrace: Reflect.get(Error, 'prepareStackTrace'), stackTraceLimit: Error.stackTraceLimit };
  const trace: { stack?: string | null } = {};
  try {
    Object.assign(Error, {
      stackTraceLimit: 1,
      prepareStackTrace: (_: Error, [at]: NodeJS.CallSite[]) => at?.getFileName(),
    });
    Error.captureStackTrace(trace, callee);
    const file = trace.stack?.startsWith('file:') ? fileURLToPath(trace.stack) : trace.stack;
    return file && isAbsolute(file) ? dirname(file) : undefined;
  } finally {
    Object.assign(Error, usual);
  }
}

/** Beside the declaring file, else in the working directory, where a compiled project has its files. */
export function locate(path: string, baseDir: string | undefined): string {
  const places = [...new Set([resolve(baseDir ?? '', path), resolve(path)])];
  const found = places.find((place) => existsSync(place));
  if (!found) throw new Error(`Nothing is at ${places.join(' or ')}.`);
  return found;
}
