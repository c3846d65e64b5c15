import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** A change as `diff -u` shows it. Empty when there is none. */
export function unifiedDiff(path: string, before: string, after: string): string {
  if (before === after) return '';
  return createTwoFilesPatch(path, path, before, after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
