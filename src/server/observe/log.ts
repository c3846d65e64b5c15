/** One line of a structured log. It never holds a token, a query or a tool's arguments. */
export interface LogEntry {
  /** ISO 8601, in UTC. */
  time: string;
  level: 'info' | 'warning' | 'error';
  /** Such as `request`. The other fields depend on it. */
  event: string;
  [field: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

export function logEntry(level: LogEntry['level'], event: string, fields: object): LogEntry {
  return { time: new Date().toISOString(), level, event, ...fields };
}

/**
 * A log that writes each entry as a line of JSON. The entries of one turn of the event loop are written together.
 *
 * @example
 * const server = createServer({ skills: './skills', log: jsonLog(process.stderr) });
 */
export function jsonLog(stream: NodeJS.WritableStream): Log {
  let lines = '';
  function flush(): void {
    stream.write(lines);
    lines = '';
  }
  return (entry) => {
    if (lines === '') setImmediate(flush);
    lines += `${JSON.stringify(entry)}\n`;
  };
}
