import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Pace } from '../pace.ts';
import { checkPlainSkill, type Verdict } from './check-skill.ts';
import type { CheckOptions } from './finding.ts';
import { createJudge } from './judge.ts';

/** A thread takes as long to start as this many skills take to check. */
const SKILLS_PER_THREAD = 2000;
const MOST_THREADS = 4;

/** Main files, and a counter that all threads share: the index of the next one to take. */
export interface Work extends Pick<CheckOptions, 'hosts' | 'ignore'> {
  files: (string | undefined)[];
  next: Int32Array;
}

type Done = [index: number, verdict: Verdict | undefined][];

export async function takeWork(
  { files, next, ...options }: Work,
  signal?: AbortSignal,
  onTaken?: (count: number) => void,
): Promise<Done> {
  const judge = createJudge(options);
  const pace = new Pace(signal);
  const done: Done = [];
  for (let index; (index = Atomics.add(next, 0, 1)) < files.length;) {
    const file = files[index];
    if (file) done.push([index, checkPlainSkill(file, judge)]);
    if (!pace.due) continue;
    onTaken?.(index);
    await pace.rest();
  }
  return done;
}

/** The verdicts of `checkPlainSkill` by index, on as many threads as pay off. */
export async function checkPlainSkills(
  files: Work['files'],
  { hosts, ignore, signal, onProgress }: CheckOptions,
): Promise<Map<number, Verdict | undefined>> {
  const work: Work = { files, next: new Int32Array(new SharedArrayBuffer(4)), hosts, ignore };
  const threads = Math.min(Math.ceil(files.length / SKILLS_PER_THREAD), availableParallelism(), MOST_THREADS);
  const others = Array.from({ length: threads - 1 }, () => takeWorkInThread(work));
  try {
    const own = await takeWork(work, signal, (checked) => onProgress?.({ found: files.length, checked }));
    return new Map([own, ...(await Promise.all(others))].flat());
  } finally {
    Atomics.store(work.next, 0, files.length);
  }
}

/** What a failed thread had taken has no verdict, so the caller checks it again. */
async function takeWorkInThread(workerData: Work): Promise<Done> {
  const { Worker } = await import('node:worker_threads');
  const manifest = createRequire(import.meta.url).resolve('#manifest');
  const worker = new Worker(join(manifest, '../dist/check/worker.js'), { workerData, execArgv: [] });
  return new Promise((resolve) => worker.on('message', resolve).on('error', () => resolve([])));
}
