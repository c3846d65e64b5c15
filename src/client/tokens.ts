/**
 * The token that the environment binds to this URL's origin: `SKILLWAY_TOKEN`, when `SKILLWAY_TOKEN_ORIGIN` names it.
 * Further servers take further pairs, such as `SKILLWAY_TOKEN_WORK` and `SKILLWAY_TOKEN_WORK_ORIGIN`.
 */
export function tokenFor(url: URL): string | undefined {
  const variable = tokenVariableFor(url);
  return variable && process.env[variable];
}

/** By origin: the variables that `--token-env` has named for this process. */
const namedVariables = new Map<string, string>();

export function bindToken(url: URL, variable: string): void {
  namedVariables.set(url.origin, variable);
}

/** The name of the variable that holds that token. */
export function tokenVariableFor(url: URL): string | undefined {
  if (namedVariables.has(url.origin)) return namedVariables.get(url.origin);
  for (const [name, origin = ''] of Object.entries(process.env)) {
    const variable = /^(SKILLWAY_TOKEN(?:_\w+)?)_ORIGIN$/.exec(name)?.[1];
    if (variable && process.env[variable] && URL.parse(origin)?.origin === url.origin) return variable;
  }
  return undefined;
}
