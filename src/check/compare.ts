import type { BundleFile } from '../catalog/bundle.ts';
import { digestOf } from '../catalog/digest.ts';
import { isMapping } from '../format/yaml.ts';
import type { Capability } from './capabilities.ts';
import type { Finding } from './finding.ts';
import type { Inspection } from './inspect.ts';

/** A capability that lets a skill do more than before. */
export interface Widening extends Pick<Capability, 'kind' | 'path'> {
  /** The capability's items in each version. Absent where that version lacks it. */
  before?: string[];
  after?: string[];
  /** The tools, commands or script that were added or changed, or the tools that are no longer disallowed. */
  gained: string[];
}

export interface Comparison {
  widenings: Widening[];
  /** The concerns that only the later version has. */
  concerns: Finding[];
}

/** Lists the changes between two versions of a skill that need the user's consent. Removing a capability needs none. */
export function compare(before: Inspection<BundleFile>, after: Inspection<BundleFile>): Comparison {
  const [earlier, later] = [before, after].map(
    ({ capabilities }) => new Map(capabilities.map((each) => [`${each.kind} ${each.path}`, each])),
  );
  const widenings: Widening[] = [];
  for (const [key, { kind, path }] of new Map([...later, ...earlier])) {
    const [was, is] = [earlier.get(key)?.items, later.get(key)?.items];
    const [old, file] = [before.bundle.files.get(path), after.bundle.files.get(path)];
    if (!file) continue;
    const isNewCode = is && (old?.digest !== file.digest || (file.executable && !old.executable));
    const gained = kind === 'script' ? (isNewCode ? [path] : []) : GAINS[kind](was ?? [], is ?? []);
    if (gained.length > 0) widenings.push({ kind, path, before: was, after: is, gained });
  }
  const concerns = [...after.concerns].filter(([key]) => !before.concerns.has(key)).map(([, finding]) => finding);
  return { widenings, concerns };
}

const GAINS: Record<Exclude<Capability['kind'], 'script'>, (before: string[], after: string[]) => string[]> = {
  command: added,
  'allowed-tools': (before, after) => notCovered(after, before),
  'disallowed-tools': notCovered,
  hooks: withNewSettings,
  shell: added,
};

function added(before: string[], after: string[]): string[] {
  const known = new Set(before);
  return [...new Set(after)].filter((item) => !known.has(item));
}

/** A bare `Bash` covers `Bash(git *)`. */
function notCovered(tools: string[], by: string[]): string[] {
  const known = new Set(by);
  return added(by, tools).filter((tool) => !known.has(/^[\w-]+(?=\([^()]*\)$)/.exec(tool)?.[0] ?? ''));
}

function withNewSettings(before: string[], after: string[]): string[] {
  const settings = (item: string): string[] => (item.startsWith('(') ? [item] : settingsOf(JSON.parse(item)));
  return after.filter((item) => added(before.flatMap(settings), settings(item)).length > 0);
}

/**
 * Lists each scalar with its path and its sibling scalars, since removing a hook's `matcher` also widens what the hook
 * does.
 */
function settingsOf(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => settingsOf(item, path));
  if (!isMapping(value)) return value ? [`${path} ${JSON.stringify(value)}`] : [];
  const entries = Object.entries(value);
  const neighbours = digestOf(JSON.stringify(entries.filter(([, item]) => typeof item === 'string')));
  return entries.flatMap(([key, item]) => settingsOf(item, digestOf(`${path}${neighbours}${key}`)));
}
