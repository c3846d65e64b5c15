import { realpathSync } from 'node:fs';
import { sortedByPath } from '../catalog/layout.ts';
import { type Entry, MAIN_FILE, type Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { limits } from '../limits.ts';
import type { Observation } from './finding.ts';

export interface FoundSkill {
  source: Source;
  entry: Entry;
  /** The main file, as findings name it. */
  path: string;
}

export async function readMainFile({ source, entry }: FoundSkill): Promise<Uint8Array> {
  return (await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes })).bytes;
}

/** The skills of all sources in a fixed order. One that two sources reach, or a link does, is there once. */
export async function scanAll(
  sources: readonly Source[],
  signal?: AbortSignal,
): Promise<{ skills: FoundSkill[]; diagnostics: Diagnostic[] }> {
  const skills = new Map<string, FoundSkill>();
  const diagnostics = new Map<string, Diagnostic>();
  for (const source of sources) {
    const scan = await source.scan({ signal });
    for (const diagnostic of scan.diagnostics) diagnostics.set(`${diagnostic.code} ${diagnostic.path}`, diagnostic);
    for (const entry of sortedByPath(scan.entries, ({ location }) => location)) {
      const path = entry.file ?? `${source.label}/${entry.location}`;
      const identity = entry.file && sources.length > 1 ? realpathSync.native(entry.file) : path;
      if (!skills.has(identity)) skills.set(identity, { source, entry, path });
    }
  }
  return { skills: [...skills.values()], diagnostics: [...diagnostics.values()] };
}

/** A source's message ends in its next step, where it has one. */
export function fromDiagnostic({ message, ...diagnostic }: Diagnostic): Observation {
  const [, cause = message, hint = 'Mend or remove it.'] = /^(.+\.) ([A-Z][^.]+\.)$/.exec(message) ?? [];
  return { ...diagnostic, message: cause, hint };
}
