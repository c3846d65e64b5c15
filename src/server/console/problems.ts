import type { Diagnostic } from '../../errors.ts';
import { sift } from '../../pace.ts';
import { listOf } from '../catalog/kept.ts';
import type { ConsoleCaller } from './caller.ts';
import { Places, type Problem } from './places.ts';

const PAGE_SIZE = 50;

interface ProblemKind extends Pick<Diagnostic, 'code' | 'severity'> {
  count: number;
}

export interface ProblemPage {
  /** Of the whole catalog: errors first, then the most frequent. */
  kinds: ProblemKind[];
  /** Errors first, then by place. */
  problems: Problem[];
  nextOffset?: number;
}

export const errorsFirst = (a: Pick<Diagnostic, 'severity'>, b: Pick<Diagnostic, 'severity'>): number =>
  Number(b.severity === 'error') - Number(a.severity === 'error');

/** One page of what went wrong in loading the catalog, of one `code` if it is given. */
export async function problemPage(
  caller: ConsoleCaller,
  code: string | undefined,
  offset: number,
): Promise<ProblemPage> {
  const all = (await caller.diagnostics()).toSorted(errorsFirst);
  const kinds = new Map<string, ProblemKind>();
  for (const { code, severity } of all) {
    if (!kinds.has(code)) kinds.set(code, { code, severity, count: 0 });
    kinds.get(code)!.count++;
  }
  const wanted = code ? all.filter((each) => each.code === code) : all;
  const end = offset + PAGE_SIZE;
  const page = wanted.slice(offset, end);
  const [skills, paths] = [listOf(caller.skills), new Set(page.map(({ path }) => path))];
  const places = new Places(skills, await sift(skills, ({ path }) => paths.has(path)));
  return {
    kinds: [...kinds.values()].sort((a, b) => errorsFirst(a, b) || b.count - a.count),
    problems: page.map((each) => places.problemOf(each)),
    nextOffset: end < wanted.length ? end : undefined,
  };
}
