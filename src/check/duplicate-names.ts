import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { fieldPosition } from '../format/read-document.ts';
import type { Reading } from '../format/read-skill.ts';
import { normalizeNFKC } from '../format/specification.ts';
import type { Observation } from './finding.ts';

/** Remembers each name, and reports a later skill that takes it again. A copy for another host is no clash. */
export function nameRegister(): (reading: Reading, path: string) => Observation[] {
  const owners = new Map<string, { path: string; length: number }>();
  return (reading, path) => {
    if (!reading.header) return [];
    // Joining copies the name, where a slice would keep its whole file in memory.
    const name = normalizeNFKC(reading.header.name).toLowerCase().split('').join('');
    const { length } = reading.text;
    const owner = owners.get(name);
    if (!owner) owners.set(name, { path, length });
    if (!owner || (owner.length === length && isCopy(owner.path, path))) return [];
    const message = `The name "${reading.header.name}" is also taken by ${relative(dirname(path), owner.path)}.`;
    const hint = 'Rename one of them: most hosts show only one.';
    return [{ code: 'duplicate-name', message, hint, ...fieldPosition(reading, 'name') }];
  };
}

function isCopy(first: string, second: string): boolean {
  const isLocal = existsSync(first) && existsSync(second);
  return (
    isLocal &&
    basename(dirname(first)) === basename(dirname(second)) &&
    readFileSync(first).equals(readFileSync(second))
  );
}
