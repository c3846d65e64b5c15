// The kinds of option that several commands have.
import { Option } from 'commander';

const YES = /^(1|true|yes|on)$/i;
const NO = /^(0|false|no|off)$/i;

function addItems(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())].filter(Boolean);
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** An option that takes comma-separated items, may be repeated, and falls back on a variable. */
export function listOption(flags: string, description: string, variable: string): Option {
  return new Option(flags, description).env(variable).argParser(addItems);
}

/** Commander's own `env` would take any value for a yes, "false" included. */
export function switchOption(flag: string, description: string, variable: string): Option {
  const option = new Option(flag, `${description} (env: ${variable})`);
  return YES.test(process.env[variable]?.trim() ?? '') ? option.default(true) : option;
}

/** `--usage` names a place, or only says whether usage is recorded at the usual one. */
export function placeOrSwitch(given: string): string | boolean {
  const value = given.trim();
  return value === '' || YES.test(value) || (!NO.test(value) && value);
}
