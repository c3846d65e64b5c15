// Tries each limit just under and far over, through the interfaces that users call and from each kind of source.
// Under, the result must be right. Over, the refusal must name the limit, and the skill beside it must still load.
// Each try runs skillway in a process of its own, which is killed past a cap on time or memory; both figures are of
// that process, its start included. It needs Linux, git and tar, and exits with 1 if any try fails.
//   node bench/limits.js [PATTERN]    only the tries whose row matches
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { scratch, scratchRoot } from './inputs.js';
import { Cap } from './limits/cap.js';
import { cases, putSkill } from './limits/cases.js';
import { faces } from './limits/faces.js';
import { sources } from './limits/sources.js';

const CAPS = { under: { seconds: 60, megabytes: 1024 }, over: { seconds: 10, megabytes: 512 } };
const only = new RegExp(process.argv[2] ?? '');

async function attempt({ use, refusal }, side, size, face) {
  if (side === 'under' || !refusal) await use(face, size);
  else {
    const failure = await use(face, size).then(
      () => assert.fail('It was not refused.'),
      (error) => error,
    );
    assert.match(`${failure.message}\n${await face.complaints()}`, refusal);
  }
  assert.equal((await face.body('sound')).trim(), 'Fine.');
}

let failures = 0;
console.log('| Limit | Side | Source | Interface | ms | MB | Result |\n|---|---|---|---|--:|--:|---|');
try {
  for (const each of cases) {
    for (const side of ['under', 'over']) {
      const roots = new Map();
      for (const [sourceName, faceName] of each.ways) {
        const row = `| ${each.limit} | ${side} | ${sourceName} | ${faceName} |`;
        if (!only.test(row)) continue;
        const size = (side === 'over' && /git|web/.test(sourceName) && each.overWhenPacked) || each[side];
        if (!roots.has(size)) {
          roots.set(size, scratch());
          putSkill(roots.get(size), 'sound');
          each.write?.(roots.get(size), size);
        }
        const source = await sources[sourceName](roots.get(size));
        const cap = new Cap(CAPS[side]);
        const result = await cap
          .around(async () => attempt(each, side, size, await faces[faceName](source.spec, cap)))
          .then(
            () => 'ok',
            ({ message }) => (failures++, `FAILED: ${message.replace(/\s+/g, ' ').slice(0, 400)}`),
          );
        source.close?.();
        console.log(`${row} ${Math.round(cap.ms)} | ${Math.round(cap.megabytes)} | ${result} |`);
      }
      for (const root of roots.values()) rmSync(root, { recursive: true });
    }
  }
} finally {
  rmSync(scratchRoot, { recursive: true, force: true });
}
process.exitCode = failures > 0 ? 1 : 0;
