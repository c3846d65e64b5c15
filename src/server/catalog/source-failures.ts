// Classifies failures to read a skill from its source, and words them for callers.
import { SkillwayError } from '../../errors.ts';

/** The source as a whole is out of reach. */
const OUTAGES = new Set(['source-down', 'unreachable', 'timeout', 'http-error', 'unauthorized', 'not-mcp']);

/** The source has failed to give one skill, or the embedding model has failed on one request. */
const FAULTS = new Set(['gone', 'server-error', 'digest-mismatch', 'reply-too-large', 'bad-url', 'embedding-failed']);

const WORDED_FOR_CALLERS = new Set([
  'invalid-parameter',
  'query-too-long',
  'skill-not-found',
  'file-not-found',
  'file-too-large',
  'skill-too-large',
  'usage-unreadable',
]);

/**
 * Whether a list may go on without the skill. During an outage it may not, or a client would think the skill was
 * removed.
 */
export function isOfOneSkill(error: unknown): error is SkillwayError {
  return SkillwayError.is(error) && !OUTAGES.has(error.code);
}

/** The message of such a failure can reveal where a source is, so only the server's owner sees it. */
export function isSourceFailure(error: unknown): error is SkillwayError {
  return SkillwayError.is(error) && (OUTAGES.has(error.code) || FAULTS.has(error.code));
}

/** A failure to read a skill, in words that name no path or address. */
export function forCaller(error: SkillwayError): SkillwayError {
  if (WORDED_FOR_CALLERS.has(error.code)) return error;
  if (OUTAGES.has(error.code))
    return new SkillwayError('source-down', "The skills' source cannot be read now.", { hint: 'Try again shortly.' });
  if (error.code === 'embedding-failed')
    return new SkillwayError(error.code, "The server's embedding model has failed.", { hint: 'Try again shortly.' });
  return new SkillwayError(error.code, 'The skill cannot be read from its source.');
}
