const YES = /^(1|true|yes|on)$/i;
const NO = /^(0|false|no|off)$/i;

/** Commander would take any value of a flag's variable for a yes, "false" included. */
export function isOn(variable: string): boolean {
  return YES.test(process.env[variable]?.trim() ?? '');
}

/** `--usage` names a place, or only says whether usage is recorded at the usual one. */
export function placeOrSwitch(given: string): string | boolean {
  const value = given.trim();
  return value === '' || YES.test(value) || (!NO.test(value) && value);
}
