import type { AuthInfo } from '@modelcontextprotocol/server';
import type { Sender } from '../access/access.ts';
import { subjectOf } from '../access/identity.ts';
import { type Log, logEntry } from './log.ts';
import { RequestMetrics } from './metrics.ts';

const LONGEST_TARGET = 200;

/** One HTTP request, as far as it is known yet. */
export class Visit implements Sender {
  readonly started = performance.now();
  readonly address: string | undefined;
  authInfo: AuthInfo | undefined;
  /** An MCP method or a route. Only a few fixed values are used, since each one makes a series of metrics. */
  operation = '/mcp';
  /** The tool, prompt, URI or path that was asked for. */
  target: string | undefined;
  /** Of a JSON-RPC error, which can come with any status. */
  errorCode: number | undefined;

  constructor(address: string | undefined, authInfo?: AuthInfo) {
    this.address = address;
    this.authInfo = authInfo;
  }
}

/** Counts and logs each request as its answer begins. */
export class Monitor {
  readonly requests = new RequestMetrics();
  readonly #log: Log | undefined;

  constructor(log: Log | undefined) {
    this.#log = log;
  }

  answered({ started, operation, target, errorCode, authInfo, address }: Visit, status: number): void {
    const ms = performance.now() - started;
    this.requests.add(operation, status, ms / 1000);
    this.#log?.(
      logEntry(status < 400 ? 'info' : status < 500 ? 'warning' : 'error', 'request', {
        operation,
        target: target?.slice(0, LONGEST_TARGET),
        status,
        errorCode,
        ms: Math.round(ms * 100) / 100,
        caller: subjectOf(authInfo),
        address,
      }),
    );
  }
}
