// Parses every main file of the pool from memory, and reports CPU time a file. Files that a parser refuses count too.
// gray-matter is given options, which turns its cache off. `yaml` gets the header already cut out.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import matter from 'gray-matter';
import { parse } from 'yaml';
import { parseSkillContent } from '../../dist/format/index.js';
import { inTurns } from '../timing.js';

export default async function parsing({ pool, report }) {
  const root = pool();
  const texts = readdirSync(root, { recursive: true })
    .filter((path) => path.endsWith('SKILL.md'))
    .map((path) => readFileSync(join(root, path), 'utf8'));
  const headers = texts.map((text) => /^---\r?\n([^]*?)\r?\n---/.exec(text)?.[1] ?? '');

  const each = (inputs, read) => () => {
    const start = process.cpuUsage();
    for (const input of inputs) {
      try {
        read(input);
      } catch {
        // A refusal is a result.
      }
    }
    const { user, system } = process.cpuUsage(start);
    return (user + system) / inputs.length;
  };
  const { ours, ...peers } = await inTurns(7, {
    ours: each(texts, (text) => parseSkillContent(text)),
    'gray-matter': each(texts, (text) => matter(text, {})),
    'yaml, header alone': each(headers, (header) => parse(header, { logLevel: 'error' })),
  });
  for (const [peer, theirs] of Object.entries(peers)) {
    report({ work: `parseSkillContent, ${texts.length} files`, unit: 'µs', ours, peer, theirs });
  }
}
