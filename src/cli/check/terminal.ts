import { colour } from '../output.ts';

/** Someone else's text, with whatever is invisible or would act on a terminal spelled out. */
export function visible(text: string): string {
  const spell = (character: string) => `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}>`;
  return text.replaceAll('\t', ' ').replace(/[\p{Cc}\p{Cf}\u{e0100}-\u{e01ef}]/gu, spell);
}

export function colouredDiff(diff: string): string {
  const { green, red, cyan } = colour();
  const paints: Record<string, (line: string) => string> = { '+': green, '-': red, '@': cyan };
  const lines = diff.trimEnd().split(/\r?\n/);
  return lines.map((line) => (paints[line[0]] ?? String)(visible(line))).join('\n');
}
