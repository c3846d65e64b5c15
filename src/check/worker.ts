import { parentPort, workerData } from 'node:worker_threads';
import { takeWork } from './share-work.ts';

parentPort!.postMessage(await takeWork(workerData));
