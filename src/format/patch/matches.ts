/** Where `target`, which is not empty, starts in `text`. After a match the search moves on by `step` characters. */
export function matchesOf(text: string, target: string, step: number, most = Infinity): number[] {
  const starts: number[] = [];
  let start = text.indexOf(target);
  while (start >= 0 && starts.push(start) < most) {
    // Two overlapping matches show that the text is periodic. While it stays so, only the new end of each match is
    // compared.
    const period = start - (starts.at(-2) ?? -Infinity);
    const repeats = period < target.length && text.startsWith(target.slice(-period), start + target.length);
    start = repeats ? start + period : text.indexOf(target, start + step);
  }
  return starts;
}
