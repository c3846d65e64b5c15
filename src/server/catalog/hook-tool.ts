import { flatSchema } from '../../skills/flat-schema.ts';
import {
  type AnswerOptions,
  answerPrompt,
  HOOK_DEADLINE_MS,
  HOOK_TOOL,
  type HookInput,
} from '../../skills/hook/answer.ts';
import type { ToolDefinition } from '../definitions.ts';
import { toolError, unknownTool } from '../mcp/tools.ts';
import type { ServedCatalog } from './served-catalog.ts';

const text = { type: 'string' } as const;

/**
 * The tool that answers a host's prompt hook, which saves starting a process. It is unlisted, and only local callers
 * have it.
 */
export function hookTool(
  catalog: ServedCatalog,
  options: Pick<AnswerOptions, 'nativeFolders' | 'prepared'>,
  onSuggested: (ids: string[]) => void,
): ToolDefinition<HookInput & { server?: string }> {
  return {
    name: HOOK_TOOL,
    inputSchema: flatSchema({ prompt: text, session_id: text, hook_event_name: text, server: text }, ['prompt']),
    async handler(input, context) {
      if (context.remote) return toolError(unknownTool(HOOK_TOOL));
      const due = performance.now() + HOOK_DEADLINE_MS;
      const skills = await catalog.view(context);
      const timeLeft = due - performance.now();
      // The host has stopped waiting, so these would count as suggested though no model saw them.
      if (timeLeft <= 0) return { content: [] };
      const { output, ids } = await answerPrompt(input, skills, { ...options, server: input.server, timeLeft });
      if (ids.length > 0) onSuggested(ids);
      return { content: [{ type: 'text', text: output }] };
    },
  };
}
