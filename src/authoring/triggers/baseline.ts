import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { explain, SkillwayError } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { writeAtomically } from '../../disk/write-atomically.ts';
import type { TriggerReport } from './report.ts';
import { requireSameScoring } from './same-scoring.ts';

/** Version 2 adds `embeddings`. A baseline without it is still written as version 1, which older releases read. */
const VERSION = 2;

const schema = z.object({
  version: z.literal([1, VERSION]),
  scoring: z.enum(['lexical', 'meaning', 'model']),
  model: z.string().optional(),
  embeddings: z.string().optional(),
  cases: z.array(
    z.object({ skills: z.array(z.string()), query: z.string(), shouldTrigger: z.boolean(), passed: z.boolean() }),
  ),
});

/** The outcome of every case at one time. It holds no path, so it can be committed. */
export type Baseline = z.infer<typeof schema>;

/**
 * Reads a baseline that `saveBaseline` wrote.
 *
 * @example
 * const { ok } = await testTriggers(skills, { baseline: await readBaseline('triggers.json') });
 */
export async function readBaseline(path: string): Promise<Baseline> {
  const refuse = (reason: string, hint: string, cause?: unknown) =>
    new SkillwayError('invalid-baseline', `${path} ${reason}.`, { hint, cause });
  if (!existsSync(path)) throw refuse('does not exist', 'Save a baseline first.');
  let value;
  try {
    value = JSON.parse(decode(await readFile(path)) ?? '');
  } catch (error) {
    throw refuse(`cannot be read as a baseline (${explain(error)})`, 'Mend it, or name another file.', error);
  }
  if (value?.version > VERSION && 'scoring' in value) {
    throw refuse(`is a baseline of version ${value.version}`, 'Update skillway.');
  }
  const { data, error } = schema.safeParse(value);
  if (!data) throw refuse('is not a baseline of trigger tests', 'Name another file.', error);
  return data;
}

/**
 * Saves a report as the baseline for later runs. It never replaces a file that is not a baseline. If the report
 * covers only some skills, the file keeps the other skills' cases.
 *
 * @example
 * await saveBaseline('triggers.json', await testTriggers(skills, { threshold: 0 }));
 */
export async function saveBaseline(path: string, report: TriggerReport, { dryRun = false } = {}): Promise<void> {
  const { scoring, model, embeddings, only, results, diagnostics } = report;
  if (diagnostics.some(({ severity }) => severity === 'error')) {
    throw new SkillwayError('incomplete-baseline', 'No baseline was saved, as some cases could not be read.');
  }
  const old = existsSync(path) ? await readBaseline(path) : undefined;
  if (old) requireSameScoring(old, report);
  const kept = (only && old?.cases.filter(({ skills }) => !skills.some((id) => only.includes(id)))) ?? [];
  const cases = [...kept, ...results].toSorted((a, b) => a.skills[0].localeCompare(b.skills[0], 'en'));
  const baseline = schema.parse({ version: embeddings ? VERSION : 1, scoring, model, embeddings, cases });
  if (dryRun) return;
  await mkdir(dirname(path), { recursive: true });
  writeAtomically(path, `${JSON.stringify(baseline, undefined, 2)}\n`);
}
