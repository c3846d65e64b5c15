import { APICallError, RetryError, ToolChoiceViolationError } from 'ai';
import { retryAfterSeconds } from '../../client/rate-limit.ts';
import type { ErrorCode } from '../../error-codes.ts';
import { explain, SkillwayError } from '../../errors.ts';
import type { Endpoint } from '../../providers/endpoint.ts';

/** The AI SDK waits out a shorter `Retry-After`, and would answer a longer one by retrying too early. */
const LONGEST_RETRY_SECONDS = 60;
const DETAIL_LENGTH = 300;

/** Whether the failure will last, so that a retry within seconds cannot help. */
export function isLasting(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  const { code } = Object(error.cause);
  return code === 'ECONNREFUSED' || code === 'ENOTFOUND' || secondsToWait(error) >= LONGEST_RETRY_SECONDS;
}

export function cutStream({ label }: Endpoint, cause?: unknown): SkillwayError {
  return new SkillwayError('model-stream-cut', `The reply of ${label} ended before it was complete.`, {
    hint: 'Try again, and check that the URL is that of a model server.',
    cause,
  });
}

/** One line that says what failed and what to set. */
export function modelFailure(error: unknown, endpoint: Endpoint): unknown {
  const cause = RetryError.isInstance(error) ? error.lastError : error;
  if (SkillwayError.is(cause)) return cause;
  const { label, keyVariable, urlSetting } = endpoint;
  const { message } = Object(cause);
  const words = endpoint.redact(typeof message === 'string' ? message : explain(cause));
  const detail = words.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, DETAIL_LENGTH);
  const failure = (code: ErrorCode, what: string, hint?: string) =>
    new SkillwayError(code, `${what} (${detail.trim()}).`, { hint, cause });

  if (ToolChoiceViolationError.isInstance(cause)) {
    return new SkillwayError('too-many-tool-rounds', `${label} kept calling tools after it was asked to answer.`, {
      hint: 'Raise maxToolRounds.',
      cause,
    });
  }
  if (!APICallError.isInstance(cause)) {
    return /without a finish/.test(detail) ? cutStream(endpoint, cause) : failure('model-failed', `${label} failed`);
  }
  const status = cause.statusCode;
  if (status === undefined) {
    const hint = urlSetting && `Start its server, or correct ${urlSetting}.`;
    return failure('model-unreachable', `Cannot reach ${label}`, hint);
  }
  if (status < 300) return cutStream(endpoint, cause);
  // Google answers a bad key with 400.
  if (status === 401 || status === 403 || /API key not valid/.test(detail)) {
    return failure('model-key-refused', `${label} refused access`, keyVariable && `Set ${keyVariable} to a valid key.`);
  }
  if (status === 429) {
    const seconds = Math.ceil(secondsToWait(cause));
    const hint = seconds > 0 ? `Try again in ${seconds} s.` : 'Try again later.';
    return failure('model-rate-limited', `${label} is over its rate limit or quota`, hint);
  }
  const hint = status === 404 ? "Check the model's name and the base URL, which often ends in /v1." : undefined;
  return failure('model-failed', `${label} answered ${status}`, hint);
}

function secondsToWait({ responseHeaders }: APICallError): number {
  return retryAfterSeconds(responseHeaders?.['retry-after'] ?? '');
}
