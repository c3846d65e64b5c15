// A text of 50,000 lines with an edit at each end. Each side makes a patch and applies it, warm, without validation.
// Memory is the peak of a fresh process that diffs and patches once.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { applyPatch, diffLines, structuredPatch } from 'diff';
import { applySkillPatch, createSkillPatch, diffSkillContent } from '../../dist/format/index.js';
import { inTurns, milliseconds } from '../timing.js';

const LINES = 50_000;
const textOf = (line) => Array.from({ length: LINES }, (_, index) => line(index)).join('\n');
const step = (index) => `${index}. Do what step ${index} of the plan says.`;
const before = textOf(step);
const after = textOf((index) => (index === 3 || index === LINES - 3 ? 'Changed.' : step(index)));

const roundTrip = () => applySkillPatch(before, createSkillPatch(before, after), { validate: false }).content;

export function peakMegabytes() {
  diffSkillContent(before, after);
  assert.equal(roundTrip(), after);
  return process.resourceUsage().maxRSS / 1024;
}

export default async function patching({ report }) {
  const probe = `console.log((await import(${JSON.stringify(import.meta.url)})).peakMegabytes())`;
  // Through a shell that forks, since on Linux a child starts with its parent's peak.
  const command = [process.execPath, '--input-type=module', '--eval', probe];
  const peak = Number(execFileSync('sh', ['-c', '"$@"; exit', 'sh', ...command]));
  const times = await inTurns(15, {
    ours: () => milliseconds(roundTrip),
    'diff, to patch and apply': () => milliseconds(() => applyPatch(before, structuredPatch('a', 'b', before, after))),
    'diff, diffLines alone': () => milliseconds(() => diffLines(before, after)),
  });
  const { ours, ...peers } = times;
  for (const [peer, theirs] of Object.entries(peers)) {
    report({ work: 'Diff and patch, 50,000 lines', unit: 'ms', ours, peer, theirs });
  }
  report({ work: 'The same, peak memory of the process', unit: 'MB', ours: peak });

  const same = textOf(() => 'Repeat.');
  const edited = textOf((index) => (index === LINES / 2 ? 'Changed.' : 'Repeat.'));
  const size = JSON.stringify(createSkillPatch(same, edited)).length;
  report({ work: 'A patch for one of 50,000 equal lines', unit: 'bytes', ours: size });
}
