import { dirname, relative, sep } from 'node:path';
import { CopyFinder, distanceFromOriginal, fingerprintOf, type Namesake } from '../catalog/copies.ts';
import type { Entry, Source } from '../catalog/source.ts';
import { fieldPosition, readDocument } from '../format/read-document.ts';
import { readSkill } from '../format/read-skill.ts';
import { normalizeNFKC } from '../format/specification.ts';
import { pathOf, readMainFile } from './check-skill.ts';
import type { Finding } from './finding.ts';
import type { Judge } from './judge.ts';

interface Namesakes {
  /** A finding for each skill that takes the name of another. */
  findings: Finding[];
  /** Maps each copy of a skill, or build of it for one host, to its original. Both are indexes into `skills`. */
  originals: Map<number, number>;
}

export async function compareNamesakes(
  skills: [Source, Entry][],
  names: (string | undefined)[],
  judge: Judge,
): Promise<Namesakes> {
  const byName = new Map<string, number[]>();
  for (const [at, name] of names.entries()) {
    const key = name && normalizeNFKC(name).toLowerCase();
    if (key && !byName.get(key)?.push(at)) byName.set(key, [at]);
  }
  const result: Namesakes = { findings: [], originals: new Map() };
  for (const group of byName.values()) {
    if (group.length === 1) continue;
    const finder = new CopyFinder<Namesake & { at: number }>();
    const ordered = placed(group, skills).sort((a, b) => distanceFromOriginal(a.entry) - distanceFromOriginal(b.entry));
    const owner = pathOf(...skills[ordered[0].at]);
    for (const { at, entry } of ordered) {
      const bytes = await readMainFile(...skills[at]);
      const description = readSkill(bytes, { folder: names[at] }).header?.description ?? '';
      const original = await finder.originalOf({
        at,
        entry,
        description,
        fingerprint: () => fingerprintOf(...skills[at]),
      });
      const path = pathOf(...skills[at]);
      if (original) result.originals.set(at, original.at);
      if (original || path === owner) continue;
      const document = readDocument(bytes);
      const message = `The name "${names[at]}" is also taken by ${relative(dirname(path), owner)}.`;
      const hint = 'Rename one of them, so that a model can ask for either.';
      const clash = { code: 'duplicate-name', message, hint, ...fieldPosition(document, 'name') };
      result.findings.push(...judge([clash], path, document.text));
    }
  }
  return result;
}

/**
 * Skills from several sources, such as `skills` and `.claude/skills`, get locations relative to the folder that holds
 * them all.
 */
function placed(group: number[], skills: [Source, Entry][]): { at: number; entry: Entry }[] {
  if (group.every((at) => skills[at][0] === skills[group[0]][0]))
    return group.map((at) => ({ at, entry: skills[at][1] }));
  const paths = group.map((at) => pathOf(...skills[at]).split(sep));
  const shared = paths[0].findIndex((name, depth) => paths.some((path) => path[depth] !== name));
  return group.map((at, index) => ({
    at,
    entry: { ...skills[at][1], location: paths[index].slice(shared).join('/') },
  }));
}
