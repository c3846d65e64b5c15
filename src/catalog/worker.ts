// Builds one shard off the request thread. Posts how many more skills it has read, and last of all the shard.
import { parentPort, workerData } from 'node:worker_threads';
import { ShardBuilder, type ShardInput } from './shard.ts';

const PROGRESS_STEP = 250;

const inputs: ShardInput[] = workerData;
const builder = new ShardBuilder(inputs.length);
for (const [at, input] of inputs.entries()) {
  builder.add(input);
  if ((at + 1) % PROGRESS_STEP === 0) parentPort!.postMessage(PROGRESS_STEP);
}
const shard = builder.finish();
const buffers = [shard.records, ...Object.values(shard.segment)].flatMap((part) =>
  ArrayBuffer.isView(part) ? [part.buffer] : [],
);
parentPort!.postMessage(shard, [...new Set(buffers as ArrayBuffer[])]);
