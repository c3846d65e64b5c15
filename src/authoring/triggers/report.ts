import type { Diagnostic } from '../../errors.ts';
import type { CaseResult } from './judge.ts';
import type { SkippedCase } from './trigger-case.ts';

interface Tally {
  passed: number;
  total: number;
}

export interface Competition {
  skills: [string, string];
  /** The requests meant for one of them that the other took, or nearly did. */
  queries: string[];
}

export interface TriggerReport extends Tally {
  /** Whether the run passes. If not, `problems` says why, a sentence each. */
  ok: boolean;
  problems: string[];
  /** What decided each case: the ranking by words, the ranking by words and meaning, or a language model. */
  scoring: 'lexical' | 'meaning' | 'model';
  model?: string;
  /** The embedding model. Without one, skills were ranked by words alone. */
  embeddings?: string;
  /** The share of cases that passed, from 0 to 1. */
  score: number;
  threshold: number;
  /** How many skills competed for each request. */
  catalogSize: number;
  /** The ids that the run was confined to. */
  only?: string[];
  skills: (Tally & { id: string })[];
  results: CaseResult[];
  /** Cases that passed in the baseline, and fail now. */
  regressions: CaseResult[];
  /** Skills that passed cases in the baseline, and are no longer offered. */
  missing: string[];
  /** The most contested pair first. */
  competing: Competition[];
  untested: string[];
  skipped: SkippedCase[];
  diagnostics: Diagnostic[];
}

export function talliesOf(results: CaseResult[]): TriggerReport['skills'] {
  const tallies = new Map<string, Tally & { id: string }>();
  for (const result of results) {
    for (const id of result.skills) {
      const { passed = 0, total = 0 } = tallies.get(id) ?? {};
      tallies.set(id, { id, passed: passed + Number(result.passed), total: total + 1 });
    }
  }
  return [...tallies.values()];
}

export function competitionsIn(results: CaseResult[]): Competition[] {
  const pairs = new Map<string, Competition>();
  for (const {
    skills: [own],
    rival,
    query,
  } of results) {
    if (!rival) continue;
    const skills: [string, string] = own < rival ? [own, rival] : [rival, own];
    const pair = pairs.get(skills.join()) ?? { skills, queries: [] };
    pair.queries.push(query);
    pairs.set(skills.join(), pair);
  }
  return [...pairs.values()].sort((a, b) => b.queries.length - a.queries.length);
}
