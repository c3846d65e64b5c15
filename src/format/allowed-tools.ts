import { isMapping } from './yaml.ts';

/** In a list, YAML takes `Bash(a, b)` for two items and `Bash(a: b)` for a map. This puts them together again. */
function asTyped(value: unknown): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  const item = (each: unknown) =>
    isMapping(each) ? Object.entries(each).flat().map(asTyped).join(': ') : asTyped(each);
  return value.map(item).join(', ');
}

/** The tools that `allowed-tools` grants, from a list or from text parted by spaces or commas outside brackets. */
export function splitTools(value: unknown): string[] {
  const tools = [''];
  let depth = 0;
  for (const character of asTyped(value)) {
    if (character === '(') depth++;
    else if (character === ')' && depth > 0) depth--;
    if (depth === 0 && /[\s,]/.test(character)) tools.push('');
    else tools[tools.length - 1] += character;
  }
  return tools.filter(Boolean);
}
