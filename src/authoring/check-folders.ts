import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { CheckResult } from '../check/check-skill.ts';
import { type CheckReport, checkSources } from '../check/check-sources.ts';
import type { CheckOptions } from '../check/finding.ts';
import { folderSource } from '../sources/folder/index.ts';

/** With fewer skills than this, the check would be done before a worker has warmed up. */
const SKILLS_PER_WORKER = 1000;
const MOST_WORKERS = 3;

/** What one worker is to check. */
export interface Share {
  paths: readonly string[];
  options: Pick<CheckOptions, 'strict' | 'hosts' | 'ignore'>;
  hand: number;
  hands: number;
}

/**
 * `checkSources` for folders. In a large tree, workers start from the far end and put their verdicts into `known`, so
 * this thread has less and less to do, and never waits for them.
 */
export async function checkFolders(
  paths: readonly string[],
  options: CheckOptions = {},
  known = new Map<string, CheckResult>(),
): Promise<CheckReport> {
  const { strict, hosts, ignore } = options;
  let helping: Promise<Worker[]> | undefined;
  const onProgress: CheckOptions['onProgress'] = (progress) => {
    const left = progress.found - known.size;
    const hands = Math.min(availableParallelism() - 1, MOST_WORKERS, Math.floor(left / SKILLS_PER_WORKER));
    if (hands > 0) helping ??= startWorkers({ paths, options: { strict, hosts, ignore }, hands }, known);
    options.onProgress?.(progress);
  };
  try {
    const sources = paths.map((path) => folderSource(path, { once: true }));
    return await checkSources(sources, { ...options, onProgress }, known);
  } finally {
    await Promise.all(((await helping) ?? []).map((worker) => worker.removeAllListeners('message').terminate()));
  }
}

async function startWorkers(job: Omit<Share, 'hand'>, known: Map<string, CheckResult>): Promise<Worker[]> {
  const [threads, built] = await Promise.all([import('node:worker_threads'), import('#built/check-worker')]);
  return Array.from({ length: job.hands }, (_, hand) => {
    const worker = new threads.Worker(built.default, { eval: true, workerData: { ...job, hand }, execArgv: [] });
    worker.on('message', (verdicts: [string, CheckResult][]) => {
      // The worker has reached the skills that this thread has already checked, so it has nothing left to do.
      if (known.has(verdicts.at(-1)![0])) void worker.terminate();
      for (const [path, verdict] of verdicts) known.set(path, verdict);
    });
    // This thread then checks those skills itself, and meets the same failure if it is a real one.
    return worker.on('error', () => {});
  });
}
