import { Console } from 'node:console';
import { formatWithOptions } from 'node:util';

/** From the most verbose to the least. */
export const LogLevel = {
  Debug: 'debug',
  Verbose: 'verbose',
  Info: 'info',
  Warn: 'warn',
  Error: 'error',
  Off: 'off',
} as const;
export type LogLevel = (typeof LogLevel)[keyof typeof LogLevel];

const LOG_LEVELS = Object.values(LogLevel);

/** The server's own log. Nothing in it is sent to a client. */
export interface Logger extends Record<Exclude<LogLevel, 'off'>, (message: string, ...details: unknown[]) => void> {
  child(name: string): Logger;
}

/** Writes to stderr, since over stdio the protocol owns stdout. */
export function stderrLogger(least: LogLevel = 'info', name?: string): Logger {
  const writer =
    (level: LogLevel) =>
    (message: string, ...details: unknown[]): void => {
      if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(least)) return;
      const text = formatWithOptions({ breakLength: Infinity }, '%s', message, ...details);
      process.stderr.write(`${level}: ${name ? `[${name}] ` : ''}${text}\n`);
    };
  return {
    debug: writer('debug'),
    verbose: writer('verbose'),
    info: writer('info'),
    warn: writer('warn'),
    error: writer('error'),
    child: (child) => stderrLogger(least, name ? `${name}:${child}` : child),
  };
}

/** Turns `console` to stderr, so that a stray `console.log` cannot break the protocol on stdout. */
export function logToStderr(): void {
  Object.assign(console, new Console(process.stderr));
}
