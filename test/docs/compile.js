import { join } from 'node:path';
import { runProgram } from '../support/command.js';
import { writeFiles } from '../support/folders.js';
import { repository } from './pages.js';

/** Writes `files` to `project`, and compiles them under `strict` against the built package. */
export function compile(project, files) {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], skipLibCheck: true };
  const linked = ['@types', '@modelcontextprotocol', 'ai', 'zod'];
  writeFiles(project, {
    'package.json': JSON.stringify({ type: 'module' }),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'node_modules/skillway': { symlink: repository },
    ...Object.fromEntries(
      linked.map((name) => [`node_modules/${name}`, { symlink: join(repository, 'node_modules', name) }]),
    ),
    ...files,
  });
  return runProgram(process.execPath, [join(repository, 'node_modules/typescript/bin/tsc')], { cwd: project });
}
