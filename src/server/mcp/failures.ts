import { homedir, tmpdir } from 'node:os';
import { sep } from 'node:path';
import { ProtocolError, ProtocolErrorCode, type StandardSchemaV1 } from '@modelcontextprotocol/server';
import { explain } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { forCaller, isSourceFailure } from '../catalog/source-failures.ts';
import type { RequestContext } from '../definitions.ts';
import { Call } from './call.ts';

/** For a result that holds a cycle or a BigInt, which shows only when it is written. */
export const NOT_JSON = 'The handler returned a result that cannot be written as JSON.';

export function invalidParams(message: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

export function checkUri(uri: string): void {
  if (uri.length > limits.uriLength) throw invalidParams(`A URI may hold at most ${limits.uriLength} characters.`);
}

/** Tells the server's owner of a handler's failure, and returns what the caller is told: no stack, no remote path. */
export function reportFailure(error: unknown, call: RequestContext): string {
  if (!(error instanceof ProtocolError)) Call.report(call, error);
  if (call.remote && isSourceFailure(error)) return explain(forCaller(error));
  if (call.remote && error instanceof Error && 'syscall' in error && 'code' in error)
    return `The server's ${String(error.syscall)} call failed with ${String(error.code)}.`;
  const [message] = explain(error).split(/\n {2,8}at /, 1);
  return call.remote ? withoutLocalPaths(message) : message;
}

/**
 * Removes local paths from a message, which may quote another error, such as a missing module's. A path is recognized
 * by how it starts.
 */
function withoutLocalPaths(message: string): string {
  const roots = [process.cwd(), homedir(), tmpdir()].map((root) => root + sep).filter((root) => root.length > 4);
  return message.replace(/[^\s'"`()]+/g, (word) =>
    roots.some((root) => word.replace('file://', '').startsWith(root)) ? '[path]' : word,
  );
}

export function protocolFailure(error: unknown, call: RequestContext): ProtocolError {
  if (error instanceof ProtocolError) return error;
  return new ProtocolError(ProtocolErrorCode.InternalError, reportFailure(error, call));
}

const ISSUES_SHOWN = 5;

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const shown = issues.slice(0, ISSUES_SHOWN).map(({ path = [], message }) => {
    const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    return field ? `${field}: ${message}` : message;
  });
  return shown.join('; ') + (issues.length > ISSUES_SHOWN ? `; and ${issues.length - ISSUES_SHOWN} more` : '');
}

/** Throws unless a handler's result has the shape that the protocol gives it. */
export async function requireShape(schema: StandardSchemaV1, result: unknown, author: string): Promise<void> {
  const { issues } = await schema['~standard'].validate(result);
  if (issues) throw new Error(`${author} returned a malformed result: ${describeIssues(issues)}`);
}
