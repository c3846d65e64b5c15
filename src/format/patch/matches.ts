/** Where `target`, which is not empty, starts in `text`. After a match the search moves on by `step` characters. */
export function matchesOf(text: string, target: string, step: number, most = Infinity): number[] {
  const starts: number[] = [];
  for (let start = text.indexOf(target); start >= 0; start = text.indexOf(target, start + step)) {
    if (starts.push(start) === most) break;
  }
  return starts;
}
