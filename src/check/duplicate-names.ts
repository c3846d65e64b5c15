import { basename, dirname, relative } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { fieldPosition, type Reading } from '../format/read-skill.ts';
import { normalizeNFKC } from '../format/specification.ts';
import type { Observation } from './finding.ts';

/** Remembers each name, and reports a later skill that takes it again. A copy for another host is no clash. */
export function nameRegister(): (reading: Reading, path: string) => Observation[] {
  const owners = new Map<string, { path: string; digest: string }>();
  return (reading, path) => {
    if (!reading.header) return [];
    const name = structuredClone(normalizeNFKC(reading.header.name).toLowerCase());
    const digest = digestOf(reading.text);
    const owner = owners.get(name);
    if (!owner) owners.set(name, { path, digest });
    if (!owner || (owner.digest === digest && basename(dirname(owner.path)) === basename(dirname(path)))) return [];
    const message = `The name "${reading.header.name}" is also taken by ${relative(dirname(path), owner.path)}.`;
    const hint = 'Rename one of them: most hosts show only one.';
    return [{ code: 'duplicate-name', message, hint, ...fieldPosition(reading, 'name') }];
  };
}
