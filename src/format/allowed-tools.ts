import { isMapping } from './yaml.ts';

/** In a list, YAML takes `Bash(a, b)` for two items and `Bash(a: b)` for a map. This puts them together again. */
function asTyped(value: unknown): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  const item = (each: unknown) =>
    isMapping(each) ? Object.entries(each).flat().map(asTyped).join(': ') : asTyped(each);
  return value.map(item).join(', ');
}

/** What is left of a list that was typed as text, such as `"Read", "Grep"`. */
const LIST_MARKS = /^\[?["']?|["']?\]?$/g;

/**
 * The tools that `allowed-tools` grants, from a list or from text that is separated by spaces or commas outside
 * brackets.
 */
export function splitTools(value: unknown): string[] {
  const text = asTyped(value);
  const tools: string[] = [];
  let [depth, start] = [0, 0];
  for (let index = 0; index <= text.length; index++) {
    const character = text[index];
    if (character === '(') depth++;
    else if (character === ')' && depth > 0) depth--;
    // `Bash (git *)` is one tool. Read as two, it would grant all of Bash.
    else if (index === text.length || (depth === 0 && /^(?:,|\s(?!\())/.test(text.slice(index, index + 2)))) {
      tools.push(text.slice(start, index).trim().replace(LIST_MARKS, ''));
      start = index + 1;
    }
  }
  return tools.filter(Boolean);
}
