import { realpathSync } from 'node:fs';
import { sortedByPath } from '../catalog/layout.ts';
import type { Entry, Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { pathOf } from './check-skill.ts';

export interface Scanned {
  skills: [Source, Entry][];
  diagnostics: Diagnostic[];
}

/**
 * The skills of all sources, in a fixed order. A skill that is reached through two sources, or through a link, is
 * listed once.
 */
export async function scanAll(sources: readonly Source[], signal?: AbortSignal): Promise<Scanned> {
  const skills = new Map<string, [Source, Entry]>();
  const diagnostics = new Map<string, Diagnostic>();
  for (const source of sources) {
    const scan = await source.scan({ signal });
    for (const diagnostic of scan.diagnostics) diagnostics.set(`${diagnostic.code} ${diagnostic.path}`, diagnostic);
    for (const entry of sortedByPath(scan.entries, ({ location }) => location)) {
      const identity = entry.file && sources.length > 1 ? realpathSync.native(entry.file) : pathOf(source, entry);
      if (!skills.has(identity)) skills.set(identity, [source, entry]);
    }
  }
  return { skills: [...skills.values()], diagnostics: [...diagnostics.values()] };
}
