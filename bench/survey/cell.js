import { setTimeout as sleep } from 'node:timers/promises';
import { median, milliseconds } from '../timing.js';

/** Times `run`. `prepare` comes before each call, off the clock; `probe` is asked all the while, to find stalls. */
export async function cellOf(run, { prepare, probe } = {}) {
  let [isRunning, stall] = [true, 0];
  const probing = (async () => {
    while (probe && isRunning) stall = Math.max(stall, await milliseconds(probe), await sleep(5, 0));
  })();
  const times = [];
  try {
    do {
      await prepare?.();
      times.push(await milliseconds(run));
    } while (times.length < 5 && times[0] < 1000);
  } finally {
    isRunning = false;
    await probing;
  }
  const cell = (times.length > 1 ? [times[0], median(times.slice(1))] : times)
    .map((ms) => Number(ms.toPrecision(2)))
    .join(', ');
  return stall > 50 ? `${cell} [${Math.round(stall)}]` : cell;
}
