// Folders and requests for the benchmarks. Generated text is seeded, and its words follow Zipf's law as real ones do.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// Only the suites about meaning fetch a model or build vectors, and they ask for it.
process.env.SKILLWAY_EMBEDDINGS = 'off';

export const scratchRoot = mkdtempSync(join(tmpdir(), 'skillway-bench-'));

/** An empty folder that is removed when the run ends. */
export const scratch = () => mkdtempSync(join(scratchRoot, 'folder-'));

/** A copy of the first `count` skills of a flat folder. */
export function firstSkills(root, count) {
  const copy = scratch();
  for (const name of readdirSync(root).sort().slice(0, count))
    cpSync(join(root, name), join(copy, name), { recursive: true });
  return copy;
}

const SYLLABLES = 'ba co di fu ga he ji ko lu ma ne pi ro su ta ve wi xo yu za'.split(' ');

function wordsFrom(seed) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const word = () =>
    Math.floor(20 + 100_000 ** random())
      .toString(20)
      .replace(/./g, (digit) => SYLLABLES[parseInt(digit, 20)]);
  return (count) => Array.from({ length: count }, word).join(' ');
}

export function generatedSkills(count) {
  const root = scratch();
  const words = wordsFrom(1);
  for (let i = 0; i < count; i++) {
    const name = `${words(2).replace(' ', '-')}-${i}`;
    const body = Array.from({ length: 10 }, () => `## ${words(3)}\n\n${words(100)}.\n`).join('\n');
    mkdirSync(join(root, name, 'references'), { recursive: true });
    writeFileSync(join(root, name, 'SKILL.md'), `---\nname: ${name}\ndescription: ${words(30)}.\n---\n\n${body}`);
    writeFileSync(join(root, name, 'references/notes.md'), `${words(50)}\n`);
  }
  return root;
}

export function generatedRequests(count) {
  const words = wordsFrom(2);
  return Array.from({ length: count }, (_, i) => words(5 + (i % 30)));
}
