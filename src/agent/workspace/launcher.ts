import { homedir } from 'node:os';
import { join } from 'node:path';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The library starts its proxy relay at the same time as the command, so the command must wait for it. */
const AWAIT_PROXY =
  'for _ in {1..200}; do (: </dev/tcp/127.0.0.1/${HTTP_PROXY##*:}) 2>/dev/null && break; sleep .005; done';

interface Launch {
  /** The file that holds the model's command. */
  script: string;
  temporary: string;
  path: string;
  allowNet: readonly string[];
}

/** The shell line that, inside the sandbox, sets a command's environment and runs it. */
export function launcher({ script, temporary, path, allowNet }: Launch): string {
  const variables = {
    PATH: path,
    HOME: temporary,
    TMPDIR: temporary,
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    // Where `pip install --user` put packages, which the changed HOME would lose.
    PYTHONUSERBASE: join(homedir(), '.local'),
  };
  const run = `"$BASH" ${quoted(script)}`;
  // The library's many variables only point to its proxy, so they are dropped when no host is allowed.
  if (allowNet.length === 0) return `exec env -i ${assignments(variables)} ${run}`;

  // An allowed loopback name means this machine, and is reached through the proxy. Any other means the sandbox itself.
  const direct = LOOPBACK.filter((name) => !allowNet.some((host) => host.replace(/:\d+$/, '') === name)).join();
  const proxy = { NO_PROXY: direct, no_proxy: direct, NODE_USE_ENV_PROXY: '1' };
  return `{ ${AWAIT_PROXY}; exec env ${assignments({ ...variables, ...proxy })} ${run}; }`;
}

function assignments(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(' ');
}
