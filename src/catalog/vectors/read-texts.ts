import { readFileSync } from 'node:fs';
import { type KeyedText, keyedText } from '../../embeddings/index.ts';
import { bodyOf } from '../../format/read-document.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import { referenceTexts } from '../../search/index.ts';
import { inputsOf } from '../ingest.ts';
import type { Described } from '../search-document.ts';
import type { ShardInput } from '../shard.ts';
import type { Shelf } from '../shelf.ts';
import { textsOf } from '../skill-texts.ts';
import type { Holding } from '../snapshot.ts';

/** A source that is not on this machine is asked for this many main files at a time. */
const SKILLS_A_READ = 500;

/** A skill's texts with their keys, in the groups of `textsOf`. */
export function keyedTextsOf(skill: Described, body: string): KeyedText[][] {
  return textsOf(skill, body).map((group) => group.map((text) => keyedText(text, 'passage')));
}

/** The texts that every catalog needs beside its skills': the requests, then the passages. */
export function keyedReferenceTexts(): KeyedText[][] {
  return (['request', 'passage'] as const).map((role) => referenceTexts[role].map((text) => keyedText(text, role)));
}

export function byShelf(holdings: readonly Holding[]): Map<Shelf, Holding[]> {
  const groups = new Map<Shelf, Holding[]>();
  for (const holding of holdings) {
    if (!groups.has(holding.shelf)) groups.set(holding.shelf, []);
    groups.get(holding.shelf)!.push(holding);
  }
  return groups;
}

/** Reads what the index was made from. A skill whose file has gone since is left out. */
export async function* readTexts(
  holdings: readonly Holding[],
  signal: AbortSignal,
): AsyncGenerator<[Holding, KeyedText[][]]> {
  const pace = new Pace(signal);
  for (const [{ source }, group] of byShelf(holdings)) {
    for (let start = 0; start < group.length; start += SKILLS_A_READ) {
      const part = group.slice(start, start + SKILLS_A_READ);
      const inputs = await inputsOf(
        source,
        part.map(({ entry }) => entry),
      );
      for (const [at, holding] of part.entries()) {
        const bytes = bytesOf(inputs[at]);
        if (bytes) yield [holding, keyedTextsOf(holding.skill, bodyOf(bytes))];
        if (pace.due) await pace.rest();
      }
    }
  }
}

function bytesOf({ content, file }: ShardInput): Uint8Array | undefined {
  try {
    const bytes = content ?? readFileSync(file!);
    return bytes instanceof Error || bytes.length > limits.mainFileBytes ? undefined : bytes;
  } catch {
    return undefined;
  }
}
