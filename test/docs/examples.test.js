// Each public function and class has a JSDoc example, which compiles against the built package.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as sdk from '@modelcontextprotocol/server';
import { expect, it } from 'vitest';
import { folder } from '../support/folders.js';
import { compile } from './compile.js';
import { repository } from './pages.js';

/** What an example may use without declaring it, besides the exports of its own entry point. */
const GIVEN = `
  declare const text: string;
  declare const skills: import('skillway').Skills;
  declare const llm: import('skillway/agent').LLMClient;
  declare const client: import('@modelcontextprotocol/client').Client;
  declare const scope: import('skillway/framework').Scope;
  declare const TideTimes: new () => import('skillway/framework').ToolContext;
  declare class Harbour {}
  declare const createServer: typeof import('skillway/server').createServer;
  declare const McpServer: typeof import('@modelcontextprotocol/server').McpServer;
  declare const z: typeof import('zod').z;`;

const EXAMPLE = /^ \* @example\n((?: \*(?!\/).*\n)+) \*\/\nexport (?:abstract |async )?(?:function|class) (\w+)/gm;

const examples = readdirSync(join(repository, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .flatMap((path) =>
    Array.from(readFileSync(join(repository, 'src', path), 'utf8').matchAll(EXAMPLE), ([, lines, name]) => ({
      name,
      path,
      code: lines.replace(/^ \* ?(```.*)?/gm, ''),
    })),
  );

/** Where two entry points export one name, as they do `Tool`, each has its own in its folder. */
function exampleOf(name, subpath) {
  const named = examples.filter((example) => example.name === name);
  return (named.length > 1 ? named.find(({ path }) => path.startsWith(posix.basename(subpath))) : named[0])?.code;
}

it('has an example that compiles for every public function and class', async () => {
  const { exports } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
  const files = { 'given.d.ts': GIVEN };
  const lacking = [];
  for (const subpath of Object.keys(exports).filter((path) => !path.endsWith('.json'))) {
    const entry = posix.join('skillway', subpath);
    const module = await import(entry);
    const imports = `import { ${Object.keys(module).join(', ')} } from '${entry}';`;
    for (const [name, value] of Object.entries(module)) {
      if (typeof value !== 'function' || Object.values(sdk).includes(value)) continue;
      const code = exampleOf(name, subpath);
      // The index keeps `Tool` and `tool` apart where file names ignore case.
      if (code) files[`${name}-${Object.keys(files).length}.ts`] = `${imports}\n{\n${code}}`;
      else lacking.push(`${name} of ${entry}`);
    }
  }
  expect(lacking).toEqual([]);
  expect(Object.keys(files).length).toBeGreaterThan(90);
  expect(await compile(folder(), files)).toMatchObject({ status: 0, stdout: '' });
});
