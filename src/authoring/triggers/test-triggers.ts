import { existsSync, realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { SkillwayError } from '../../errors.ts';
import type { OpenOptions, Skills, SkillView } from '../../skills/api.ts';
import type { Baseline } from './baseline.ts';
import { findCases } from './find-cases.ts';
import { type CaseResult, judge, type JudgeOptions } from './judge.ts';
import { competitionsIn, talliesOf, type TriggerReport } from './report.ts';
import { requireSameScoring } from './same-scoring.ts';
import { caseKey, type Suite } from './trigger-case.ts';

export interface TriggerOptions extends JudgeOptions, Pick<OpenOptions, 'onEmbedProgress'> {
  /** The skills whose cases are run, by id, name or path. They still face the whole catalog. Default: all. */
  only?: readonly string[];
  /** What to call `llm` in the report. */
  model?: string;
  /** The least share of cases that must pass. Default: 1, or 0 with a baseline. */
  threshold?: number;
  baseline?: Baseline;
  onProgress?: (progress: { done: number; total: number }) => void;
}

const REQUESTS_AT_ONCE = 4;

/**
 * Routes the requests in the skills' eval files, and reports which skill took each. A catalog that was opened with
 * `embeddings` gets all its vectors first, and the run fails rather than fall back on words.
 *
 * @example
 * const { ok, score, results } = await testTriggers(skills, { threshold: 0.8 });
 */
export async function testTriggers(catalog: SkillView | Skills, options: TriggerOptions = {}): Promise<TriggerReport> {
  const { llm, model, baseline, threshold = baseline ? 0 : 1, signal } = options;
  const embeddings = catalog.searchMode.model;
  const scoring = llm ? 'model' : embeddings ? 'meaning' : 'lexical';
  if (baseline) requireSameScoring(baseline, { scoring, embeddings });
  const offered = catalog.list().filter((skill) => !skill.manualOnly);
  const only = options.only?.length ? options.only.flatMap((each) => select(catalog, each)) : undefined;
  const chosen = only ? offered.filter(({ id }) => only.includes(id)) : offered;

  const suite = await findCases(catalog, chosen, signal);
  if (embeddings && 'embed' in catalog) await catalog.embed({ onProgress: options.onEmbedProgress, signal });
  requireVectors(catalog);
  const results = await judgeAll(catalog, suite, options);
  requireVectors(catalog);
  const skills = talliesOf(results);
  const tested = new Set([...skills.map(({ id }) => id), ...suite.faulty]);
  const total = results.length;
  const passed = results.filter((result) => result.passed).length;
  const score = total && passed / total;

  const passedBefore = baseline?.cases.filter((each) => each.passed) ?? [];
  const keys = new Set(passedBefore.map(caseKey));
  const regressions = results.filter((result) => !result.passed && keys.has(caseKey(result)));
  const known = new Set(only ? [] : passedBefore.flatMap((each) => each.skills));
  const missing = [...known].filter((id) => catalog.get(id)?.manualOnly !== false);

  const problems = [
    total === 0 && 'No trigger tests were found. Write some in evals/trigger-eval.json, in the folder of a skill.',
    total > 0 && score < threshold && `The score is below the threshold of ${Number((threshold * 100).toFixed(1))}%.`,
    regressions.length > 0 && `${regressions.length} of the cases that passed in the baseline now failed.`,
    missing.length > 0 && `Skills of the baseline are no longer offered: ${missing.join(', ')}.`,
    suite.diagnostics.some(({ severity }) => severity === 'error') && 'Some cases could not be read.',
  ].filter((problem) => problem !== false);

  return {
    ok: problems.length === 0,
    problems,
    scoring,
    model,
    embeddings,
    passed,
    total,
    score,
    threshold,
    catalogSize: offered.length,
    only,
    skills,
    results,
    regressions,
    missing,
    competing: competitionsIn(results),
    untested: chosen.map(({ id }) => id).filter((id) => !tested.has(id)),
    skipped: suite.skipped,
    diagnostics: suite.diagnostics,
  };
}

function requireVectors({ searchMode: { why, error, embedded, total } }: SkillView): void {
  if (why === 'off' || (!why && embedded === total)) return;
  throw new SkillwayError('embedding-failed', error ?? 'Some skills lack their vectors, so the result would vary.');
}

function select(catalog: SkillView, wanted: string): string[] {
  if (catalog.get(wanted) || !existsSync(wanted)) return [catalog.require(wanted).id];
  const places = [resolve(wanted), realpathSync(wanted)];
  const isInside = ({ path }: Skill) => places.some((place) => `${path}${sep}`.startsWith(`${place}${sep}`));
  const inside = catalog.list().filter(isInside);
  if (inside.length > 0) return inside.map(({ id }) => id);
  throw new SkillwayError('skill-not-found', `No skill of the catalog is in ${wanted}.`, {
    hint: 'Name the catalog with --from.',
  });
}

async function judgeAll(catalog: SkillView, suite: Suite, options: TriggerOptions): Promise<CaseResult[]> {
  const corpus = catalog.corpus();
  const results: CaseResult[] = [];
  const waiting = suite.cases.entries();
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  let done = 0;

  async function work(): Promise<void> {
    for (const [index, test] of waiting) {
      try {
        results[index] = await judge(corpus, test, { ...options, signal });
      } catch (error) {
        if (!SkillwayError.is(error, 'query-too-long')) throw error;
        suite.diagnostics.push({ code: error.code, severity: 'error', message: error.message, path: test.path });
      }
      options.onProgress?.({ done: ++done, total: suite.cases.length });
    }
  }

  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work)).finally(() => failed.abort());
  return results.filter(Boolean);
}
