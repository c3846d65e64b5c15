import { abortable } from '../../abortable.ts';
import { limits } from '../../limits.ts';
import { suggestByWords } from '../../routing/index.ts';
import type { SearchHit, SkillView } from '../api.ts';
import { hookContext } from './context.ts';
import { newToConversation } from './conversation.ts';
import { nativeFileOf } from './native.ts';

/** The fields of a host's hook input that we read. Claude Code, Codex and Gemini CLI name them alike. */
export interface HookInput {
  prompt?: string;
  session_id?: string;
  hook_event_name?: string;
}

export interface AnswerOptions {
  /** What the host calls the MCP server. */
  server?: string;
  /** Where the host finds the skills that it lists itself. */
  nativeFolders: readonly string[];
  /** Milliseconds from now by which the answer is due. */
  timeLeft: number;
  /** Resolves once the catalog's cached vectors are in use. */
  prepared: Promise<unknown>;
}

/** A prompt never waits longer for the hook. */
export const HOOK_DEADLINE_MS = 2000;

/** The tool through which a running server answers the hook. */
export const HOOK_TOOL = 'prompt_hook';

/** The time to keep back for a search by words, in case the embedding model does not answer in time. */
const WORDS_RESERVE_MS = 400;

/**
 * If a prompt is too long to search with, this many characters from each end are used, since that is where people say
 * what they want.
 */
const END_LENGTH = 1000;

/** What the user typed, or nothing for a slash command. Gemini CLI puts earlier context in front of the prompt. */
export function requestOf({ prompt }: HookInput): string {
  const request = (prompt ?? '').replace(/^(?:\s*<hook_context>.*?<\/hook_context>)+/s, '').trim();
  if (/^\/[\w:-]+(?:\s|$)/.test(request)) return '';
  if (Buffer.byteLength(request) <= limits.queryBytes) return request;
  return `${request.slice(0, END_LENGTH)}\n${request.slice(-END_LENGTH)}`;
}

/** The hook's output for one prompt, which is empty if nothing new fits, and the ids that it names. */
export async function answerPrompt(
  input: HookInput,
  skills: SkillView,
  options: AnswerOptions,
): Promise<{ output: string; ids: string[] }> {
  const { server, nativeFolders } = options;
  const fitting = (await suggestForPrompt(input, skills, options)).map(({ skill }) => skill);
  const fresh = input.session_id ? newToConversation(input.session_id, fitting) : fitting;
  const additionalContext = hookContext(fresh, { server, nativeFile: (skill) => nativeFileOf(skill, nativeFolders) });
  const hookSpecificOutput = { hookEventName: input.hook_event_name ?? 'UserPromptSubmit', additionalContext };
  return { output: additionalContext && JSON.stringify({ hookSpecificOutput }), ids: fresh.map(({ id }) => id) };
}

/**
 * Searches by meaning if the embedding model answers in time. If the model is a provider's, it searches by words,
 * because a prompt must not leave the machine.
 */
export async function suggestForPrompt(
  input: HookInput,
  skills: SkillView,
  { timeLeft, prepared }: Pick<AnswerOptions, 'timeLeft' | 'prepared'>,
): Promise<SearchHit[]> {
  const request = requestOf(input);
  if (!request) return [];
  const signal = AbortSignal.timeout(Math.max(0, Math.floor(timeLeft - WORDS_RESERVE_MS)));
  if (!skills.searchMode.usesProvider) {
    try {
      return await abortable(
        prepared.then(() => skills.suggest(request, { signal })),
        signal,
      );
    } catch {
      // The model is late or has failed.
    }
  }
  return suggestByWords(skills.corpus(), request);
}
