import { SkillwayError } from '../errors.ts';
import type { LLM, Message } from './llm/llm.ts';
import type { SkillContext, SkillResult } from './skill.ts';

/** Real work takes a command for each step, and more when one fails. */
const WORKSPACE_TOOL_ROUNDS = 50;

/** Has the model answer a request under `system`, with the context's tools. */
export async function answer(llm: LLM, system: string, context: SkillContext): Promise<SkillResult> {
  if (typeof llm?.think !== 'function') {
    throw new SkillwayError('invalid-llm', '`llm` must have a think method.', {
      hint: 'Pass new LLMClient({ model }), where model is a name or an AI SDK model.',
    });
  }
  const { query, history = [], tools = [], temperature, signal, onText, onToolCall } = context;
  const messages: Message[] = [{ role: 'system', content: system }, ...history, { role: 'user', content: query }];

  if (tools.length > 0) {
    if (!llm.converse) {
      throw new SkillwayError('model-lacks-tools', `This model cannot call the tool "${tools[0].name}".`, {
        hint: 'Use an LLMClient, or give the model a converse method.',
      });
    }
    const { text, toolsUsed } = await llm.converse(messages, {
      tools,
      temperature,
      signal,
      onToolCall,
      ...(context.workspace && { defaultToolRounds: WORKSPACE_TOOL_ROUNDS }),
      onChunk: (chunk) => chunk.type === 'content' && onText?.(chunk.text),
    });
    return toolsUsed.length > 0 ? { output: text, toolsUsed } : { output: text };
  }

  if (!onText || !llm.streamThink) return { output: await llm.think(messages, temperature, { signal }) };
  let output = '';
  for await (const text of llm.streamThink(messages, temperature, 'content-only', { signal })) {
    output += text;
    onText(text);
  }
  return { output };
}
