/** The tools that `allowed-tools` grants, from a list or from text parted by spaces or commas outside brackets. */
export function splitTools(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(splitTools);
  if (typeof value !== 'string') return [];
  const tools = [''];
  let depth = 0;
  for (const character of value) {
    if (character === '(') depth++;
    else if (character === ')' && depth > 0) depth--;
    if (depth === 0 && /[\s,]/.test(character)) tools.push('');
    else tools[tools.length - 1] += character;
  }
  return tools.filter(Boolean);
}
