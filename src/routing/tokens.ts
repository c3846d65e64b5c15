// An estimate that errs high for common tokenizers. Bytes would not do: a digest takes four times the tokens of prose.

const isProse = (code: number): boolean => code === 0x20 || (code >= 0x61 && code <= 0x7a);

function costAt(text: string, at: number): number {
  const code = text.charCodeAt(at);
  if (code >= 0x80) return code < 0x800 ? 0.7 : 1.5;
  return isProse(code) && isProse(text.charCodeAt(at - 1)) ? 0.25 : 1;
}

export function tokensIn(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += costAt(text, at);
  return tokens;
}

/** As much of a text as fits, with an ellipsis if that is not all. */
export function clip(text: string, tokens: number): string {
  let end = 0;
  while (end < text.length && (tokens -= costAt(text, end)) >= 0) end++;
  return end < text.length ? `${text.slice(0, end).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
