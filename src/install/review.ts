// What the user is told about a version of a skill, before it is installed.
import type { Bundle, BundleFile } from '../catalog/bundle.ts';
import { compare, type Widening } from '../check/compare.ts';
import type { Finding } from '../check/finding.ts';
import { inspect, type Inspection } from '../check/inspect.ts';
import { isSameFile } from './lock.ts';
import type { Outcome, Power } from './outcome.ts';
import { linesChanged, shownText } from './show-changes.ts';

const LARGE_FILE_BYTES = 1024 * 1024;
let largeOnes: Promise<unknown> = Promise.resolve();

/**
 * Several skills are planned at once, and the rules hold a few copies of a file. So skills with large files are
 * inspected one at a time.
 */
function inspectInTurn(bundle: Bundle): Promise<Inspection<BundleFile>> {
  const start = () => inspect(bundle, { isForInstaller: true });
  if ([...bundle.files.values()].every(({ size = 0 }) => size <= LARGE_FILE_BYTES)) return start();
  const inspecting = largeOnes.then(start);
  largeOnes = inspecting.catch(() => {});
  return inspecting;
}

/** What a skill that is new to the project can do, and what in it deserves a look. */
export async function reviewNew(bundle: Bundle, { warnings = [] }: Outcome): Promise<Partial<Outcome>> {
  const { findings, concerns, capabilities: all } = await inspectInTurn(bundle);
  const capabilities = all.filter(({ kind }) => kind !== 'disallowed-tools');
  const withheld = findings.filter(({ code }) => code === 'withheld-file');
  const brings = [...new Set(capabilities.map(({ kind }) => kind))];
  return { brings, capabilities, concerns: [...concerns.values()], warnings: [...warnings, ...withheld] };
}

/** What needs consent on the way from one version to another. Only the files that differ are read. */
export async function reviewChange(from: Bundle, to: Bundle): Promise<{ powers: Power[]; concerns: Finding[] }> {
  const differing = ({ files }: Bundle) =>
    new Map([...files].filter(([path]) => to.files.has(path) && !isSameFile(from.files.get(path), to.files.get(path))));
  const before = { ...from, files: differing(from) };
  const { widenings, concerns } = compare(
    await inspectInTurn(before),
    await inspectInTurn({ ...to, files: differing(to) }),
  );
  const powers: Power[] = [];
  for (const widening of widenings) powers.push(await powerOf(widening, from, to));
  return { powers, concerns };
}

async function powerOf({ kind, path, before, after }: Widening, from: Bundle, to: Bundle): Promise<Power> {
  if (kind !== 'script') {
    const [was, is] = [before, after].map((items = []) => items.map((item) => `${item}\n`).join(''));
    return { kind, path, change: after ? (before ? 'changed' : 'new') : 'removed', diff: await powerDiff(was, is) };
  }
  const text = await shownText(to, path);
  const diff = text === undefined ? undefined : await powerDiff((await shownText(from, path)) ?? '', text);
  return { kind, path, change: from.files.has(path) ? 'changed' : 'new', diff };
}

async function powerDiff(before: string, after: string): Promise<string | undefined> {
  const hunks = await linesChanged(before, after);
  const lines = hunks.flatMap((hunk, at) => (at > 0 ? [' …', ...hunk.lines] : hunk.lines));
  return lines.filter((line) => line[0] !== '\\').join('\n') || undefined;
}
