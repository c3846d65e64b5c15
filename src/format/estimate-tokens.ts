/**
 * A rough size for budgeting context: one token for every four characters.
 *
 * @example
 * estimateTokens('Gives tide times.'); // 5
 */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}
