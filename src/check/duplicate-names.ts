import { dirname, relative } from 'node:path';
import { folderNameOf } from '../catalog/layout.ts';
import type { Entry, Source } from '../catalog/source.ts';
import { fieldPosition, readDocument } from '../format/read-document.ts';
import { normalizeNFKC } from '../format/specification.ts';
import { pathOf, readMainFile } from './check-skill.ts';
import type { Finding } from './finding.ts';
import type { Judge } from './judge.ts';

/** Reports each skill that takes the name of an earlier one. A copy for another host is no clash. */
export async function duplicateNames(
  skills: [Source, Entry][],
  names: (string | undefined)[],
  judge: Judge,
): Promise<Finding[]> {
  const owners = new Map<string, [Source, Entry]>();
  const findings: Finding[] = [];
  for (const [index, skill] of skills.entries()) {
    const name = names[index];
    if (name === undefined) continue;
    const key = normalizeNFKC(name).toLowerCase();
    const owner = owners.get(key) ?? skill;
    owners.set(key, owner);
    if (owner === skill) continue;
    const [first, bytes] = await Promise.all([readMainFile(...owner), readMainFile(...skill)]);
    if (folderNameOf(owner[1]) === folderNameOf(skill[1]) && Buffer.compare(first, bytes) === 0) continue;
    const document = readDocument(bytes);
    const message = `The name "${name}" is also taken by ${relative(dirname(pathOf(...skill)), pathOf(...owner))}.`;
    const hint = 'Rename one of them, so that a model can ask for either.';
    const clash = { code: 'duplicate-name', message, hint, ...fieldPosition(document, 'name') };
    findings.push(...judge([clash], pathOf(...skill), document.text));
  }
  return findings;
}
