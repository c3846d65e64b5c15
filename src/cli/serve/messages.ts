// What `serve` says on stderr: lines for a person, or JSON for a log collector.
import { type Diagnostic, explain, SkillwayError } from '../../errors.ts';
import type { Listening } from '../../server/api.ts';
import { levelOf } from '../../server/observe/level.ts';
import { jsonLog, type Log, logEntry } from '../../server/observe/log.ts';
import type { Skills } from '../../skills/api.ts';
import { reportCatalog } from '../catalog.ts';
import type { EmbedProgress } from '../../skills/index.ts';
import { progressDisplay, sayNotice } from '../embeddings.ts';
import { colour, oneLine, say } from '../output.ts';

export interface Messages {
  /** For each request. */
  log?: Log;
  listening(address: Listening): void;
  catalog(skills: Skills): void;
  serving(sentence: string): void;
  /** What is said of the embedding model and the vectors, and how far they are. */
  embeddings: (sentence: string) => void;
  embedProgress?: (progress: EmbedProgress) => void;
  notLoaded: (diagnostic: Diagnostic) => void;
  /** A name has come to mean another skill, or a second skill wants it. */
  nameClash: (diagnostic: Diagnostic) => void;
  /** With no outage, the sources are back. */
  health: (outages: Diagnostic[]) => void;
  failure: (error: unknown) => void;
}

const BACK = 'Every source can be read again.';

export function textMessages(): Messages {
  const { red, yellow } = colour(process.stderr);
  const warn = ({ path, message }: Diagnostic): void => say(`${yellow('warning:')} ${oneLine(`${path}: ${message}`)}`);
  return {
    listening: sayHowToTry,
    catalog: reportCatalog,
    serving: say,
    embeddings: sayNotice,
    embedProgress: process.stderr.isTTY ? progressDisplay() : undefined,
    notLoaded: ({ path, line, message }) =>
      say(`${red('not loaded:')} ${oneLine(`${path}${line ? `:${line}` : ''}: ${message}`)}`),
    nameClash: warn,
    health(outages) {
      outages.forEach(warn);
      if (outages.length === 0) say(BACK);
    },
    failure(error) {
      const level = levelOf(error);
      if (level) say(`${(level === 'error' ? red : yellow)(`${level}:`)} ${oneLine(explain(error))}`);
    },
  };
}

export function jsonMessages(): Messages {
  const log = jsonLog(process.stderr);
  const notLoaded = ({ code, path, line, message }: Diagnostic): void =>
    log(logEntry('error', 'not-loaded', { code, path, line, message }));
  const warn = ({ code, path, message }: Diagnostic): void => log(logEntry('warning', code, { path, message }));
  return {
    log,
    listening: (address) => log(logEntry('info', 'listening', address)),
    catalog: ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error').forEach(notLoaded),
    serving: (message) => log(logEntry('info', 'serving', { message })),
    embeddings: (message) => log(logEntry('info', 'embeddings', { message })),
    notLoaded,
    nameClash: warn,
    health(outages) {
      outages.forEach(warn);
      if (outages.length === 0) log(logEntry('info', 'source-back', { message: BACK }));
    },
    failure(error) {
      const level = levelOf(error);
      if (level) log(logEntry(level, SkillwayError.is(error) ? error.code : 'failure', { message: explain(error) }));
    },
  };
}

function sayHowToTry({ url, consoleUrl, signIn }: Listening): void {
  const { bold } = colour(process.stderr);
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const header = signIn ? ' --header "Authorization: Bearer $SKILLWAY_TOKEN"' : '';
  if (consoleUrl) say(`Console:      ${bold(consoleUrl)}`);
  say(`MCP endpoint: ${bold(url)}

Add it to an agent${signIn ? ', with a token in SKILLWAY_TOKEN' : ''}:
  claude mcp add --transport http skillway ${url}${header}
  codex mcp add skillway --url ${url}${signIn ? ' --bearer-token-env-var SKILLWAY_TOKEN' : ''}
Or see what an agent sees:
  curl ${url}${header} -H 'accept: application/json, text/event-stream' \\
    -H 'content-type: application/json' -d '${JSON.stringify(call)}'
`);
}
