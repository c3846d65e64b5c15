import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const { exports, dependencies, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const declarationOf = (folder, path) => join(folder, path.replace(/\.[jt]s$/, '.d.ts'));

it('declares its entry points with types that are installed with it', () => {
  const entries = Object.values(exports).filter((path) => path.endsWith('.js'));
  const files = new Set(entries.map((path) => declarationOf(root, path)));
  const packages = new Set();
  for (const file of files) {
    for (const [, target] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()['"]([^'"]+)['"][;)]/g)) {
      if (target.startsWith('.')) files.add(declarationOf(dirname(file), target));
      else if (!isBuiltin(target)) packages.add(/^(@[^/]+\/)?[^/]+/.exec(target)[0]);
    }
  }
  expect(packages).toContain('zod');
  expect([...packages].filter((name) => !dependencies[name] || devDependencies[`@types/${name}`])).toEqual([]);
});
