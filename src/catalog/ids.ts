import { hash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Diagnostic } from '../errors.ts';
import { MAX_SKILL_NAME_LENGTH } from '../format/specification.ts';
import { sharedSkillFolder } from '../hosts/index.ts';
import type { Pace } from '../pace.ts';
import { CopyFinder, distanceFromOriginal, fingerprintOf, type Namesake } from './copies.ts';
import { comparePaths, folderNameOf, isMainFile } from './layout.ts';
import type { Entry, Source } from './source.ts';

const SLUG = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** A skill that wants an id. */
export interface Claim {
  name: string;
  entry: Entry;
  /** Its source's place among the catalog's. */
  rank: number;
  /** Where diagnostics say that it is. */
  path: string;
  /** Needed to tell a copy. The object stays the same for as long as the skill does. */
  header?: { description: string };
  source?: Source;
}

/** Text as an ASCII slug, or undefined if that would lose letters. Dropping accents does not count as a loss. */
export function slugOf(text: string): string | undefined {
  if (text.length <= MAX_SKILL_NAME_LENGTH && SLUG.test(text)) return text;
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const slug = plain
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join('-');
  return slug.length <= MAX_SKILL_NAME_LENGTH && SLUG.test(slug) ? slug : undefined;
}

/** An id where a slash cannot stand, such as a folder's name. It too is unique in the catalog. */
export function flatId(id: string): string {
  return id.replace('/', '-');
}

/** An id without its prefix: the name in the skill's served header. */
export function unprefixed(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}

/**
 * Gives each claim an id, unless an earlier source has a skill of its name. The order of the claims plays no part.
 * A copy gets one too, and `originals` has the id of what it is a copy of.
 */
export async function assignIds<C extends Claim>(
  claims: readonly C[],
  pace: Pace,
): Promise<{ byId: Map<string, C>; originals: Map<C, string>; diagnostics: Diagnostic[] }> {
  const byId = new Map<string, C>();
  const contested = new Map<string, C[]>();
  for (const claim of claims) {
    const slug = bareIdOf(claim);
    const first = byId.get(slug);
    if (!first) byId.set(slug, claim);
    else if (!contested.get(slug)?.push(claim)) contested.set(slug, [first, claim]);
    if (pace.due) await pace.rest();
  }

  const diagnostics: Diagnostic[] = [];
  const warn = (code: string, { path }: C, message: string): void =>
    void diagnostics.push({ code, severity: 'warning', message, path });
  const originals = new Map<C, string>();
  const taken = new Set<string>();
  const isTaken = (prefix: string, slug: string): boolean =>
    byId.has(prefix) || byId.has(`${prefix}-${slug}`) || taken.has(`${prefix}-${slug}`);

  for (const slug of [...contested.keys()].sort()) {
    const [holder, ...others] = inOrderOfRight(contested.get(slug)!, slug);
    const firstOfName = new Map([[holder.name.normalize(), holder]]);
    const unresolved = [holder];
    const loadedFiles = new Set<string | undefined>();
    const originalOf = copyFinders();
    byId.set(slug, holder);
    await originalOf(holder, slug);
    for (const claim of others) {
      if (pace.due) await pace.rest();
      const namesake = firstOfName.get(claim.name.normalize());
      if (!namesake) firstOfName.set(claim.name.normalize(), claim);
      if (namesake && namesake.rank < claim.rank) {
        // A link to a skill that did load is the same skill, and shadows nothing.
        for (const earlier of unresolved.splice(0)) loadedFiles.add(realFileOf(earlier));
        const file = realFileOf(claim);
        if (!file || !(loadedFiles.has(file) || isCopyForHost(file, namesake)))
          warn('shadowed', claim, `Not loaded: an earlier source has "${claim.name}", at ${namesake.path}.`);
        continue;
      }
      unresolved.push(claim);
      const wanted = prefixOf(claim, slug);
      let prefix = wanted;
      for (let number = 2; isTaken(prefix, slug); number++) prefix = `${wanted}-${number}`;
      taken.add(`${prefix}-${slug}`);
      byId.set(`${prefix}/${slug}`, claim);
      const original = await originalOf(claim, `${prefix}/${slug}`);
      if (original) originals.set(claim, original);
      else
        warn(
          'duplicate-name',
          claim,
          `"${slug}" is the id of ${holder.path}, so ${claim.path} is "${prefix}/${slug}".`,
        );
    }
  }
  return { byId, originals, diagnostics };
}

const fingerprints = new WeakMap<object, Promise<string | undefined>>();

/**
 * Returns a function that takes each claim to one slug, with its id. If the skill is a copy, that function gives the id
 * of the original.
 */
function copyFinders(): (claim: Claim, id: string) => Promise<string | undefined> {
  const finders = new Map<string, CopyFinder<Namesake & { id: string }>>();
  return async ({ name, entry, header, source }, id) => {
    if (!header || !source) return undefined;
    if (!finders.has(name)) finders.set(name, new CopyFinder());
    const fingerprint = (): Promise<string | undefined> =>
      fingerprints.get(header) ?? fingerprints.set(header, fingerprintOf(source, entry)).get(header)!;
    return (await finders.get(name)!.originalOf({ id, entry, description: header.description, fingerprint }))?.id;
  };
}

function bareIdOf({ name, entry }: Claim): string {
  return slugOf(name) ?? slugOf(folderNameOf(entry) ?? '') ?? `skill-${shortHash(name.normalize())}`;
}

/**
 * Sorts by claim to the plain id: the earlier source first. Within a source, the root or a folder that matches the name
 * comes first, then a skill that is not a build or a fixture, and then the first by path.
 */
function inOrderOfRight<C extends Claim>(claims: C[], slug: string): C[] {
  const misfit = ({ name, entry, rank }: C): number => {
    // A root file may be only a copy of the main file, without the files that it names.
    if (isMainFile(entry.location))
      return Number(claims.some((other) => other.rank === rank && isWholeUnderSkills(other.entry)));
    const folder = folderNameOf(entry)?.normalize();
    return Number(folder !== slug && folder !== name.normalize());
  };
  return claims
    .map((claim) => ({ claim, misfit: misfit(claim), distance: distanceFromOriginal(claim.entry) }))
    .sort(
      (a, b) =>
        a.claim.rank - b.claim.rank ||
        a.misfit - b.misfit ||
        a.distance - b.distance ||
        comparePaths(a.claim.entry.location, b.claim.entry.location),
    )
    .map(({ claim }) => claim);
}

/** Whether a skill stands directly under `skills/`, with supporting files. */
function isWholeUnderSkills({ location, file }: Entry): boolean {
  try {
    return /^skills\/[^/]+\/[^/]+$/.test(location) && file !== undefined && readdirSync(dirname(file)).length > 1;
  } catch {
    return false;
  }
}

/** One slug of the folders above a skill, so its id does not depend on which others share the name. */
function prefixOf({ entry }: Claim, slug: string): string {
  const folders = entry.location.split('/').slice(0, -1);
  if (folders.length > 1 && slugOf(folders.at(-1)!) === slug) folders.pop();
  return slugOf(folders.join('-')) ?? shortHash(entry.location);
}

/** Installing gives a host that ignores links a copy of each skill in the shared folder. */
function isCopyForHost(file: string, { entry }: Claim): boolean {
  try {
    const isInstalled = entry.file?.replaceAll(sep, '/').includes(`/${sharedSkillFolder}/`) ?? false;
    return isInstalled && readFileSync(file).equals(readFileSync(entry.file!));
  } catch {
    return false;
  }
}

function realFileOf({ entry: { file } }: Claim): string | undefined {
  try {
    return file && realpathSync.native(file);
  } catch {
    return undefined;
  }
}

function shortHash(text: string): string {
  return hash('sha256', text).slice(0, 8);
}
