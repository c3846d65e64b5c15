// Checks its share of a large tree, from the last skill backwards, and posts the verdicts in batches.
import { parentPort, workerData } from 'node:worker_threads';
import { checkSkill, pathOf, type CheckResult } from '../check/check-skill.ts';
import { createJudge } from '../check/judge.ts';
import { scanAll } from '../check/scan-all.ts';
import { folderSource } from '../sources/folder/index.ts';
import type { Share } from './check-folders.ts';

const BATCH = 32;

async function work({ paths, options, hand, hands }: Share): Promise<void> {
  const { skills } = await scanAll(paths.map((path) => folderSource(path, { once: true })));
  const judge = createJudge(options);
  const batch: [string, CheckResult][] = [];
  for (let at = skills.length - 1 - hand; at >= 0; at -= hands) {
    batch.push([pathOf(...skills[at]), await checkSkill(...skills[at], judge, options.strict)]);
    if (batch.length === BATCH) parentPort!.postMessage(batch.splice(0));
  }
}

void work(workerData);
