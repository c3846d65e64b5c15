import { Option } from 'commander';

function addItems(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())].filter(Boolean);
}

/** An option that takes items parted by commas, may be repeated, and falls back on a variable. */
export function listOption(flags: string, description: string, variable: string): Option {
  return new Option(flags, description).env(variable).argParser(addItems);
}
