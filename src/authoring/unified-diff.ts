import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { SEARCH_MILLISECONDS } from '../format/patch/diff.ts';

/** A change as `diff -u` shows it. Empty when there is none. */
export function unifiedDiff(path: string, before: string, after: string): string {
  if (before === after) return '';
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY, timeout: SEARCH_MILLISECONDS };
  const diff = createTwoFilesPatch(path, path, before, after, undefined, undefined, options);
  return diff ?? `Too many lines of ${path} move to show.\n`;
}
