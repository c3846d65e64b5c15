import { type Command, Option } from 'commander';
import { LLMClient } from '../agent/llm/llm-client.ts';
import type { Provider } from '../providers/providers.ts';
import { SkillwayError } from '../errors.ts';

export interface ModelFlags {
  model?: string | true;
  provider?: Provider;
  baseUrl?: string;
  workspace?: string;
}

/** A person is waiting, and a skill may have several files to read. A workspace has a default of its own. */
const TOOL_ROUNDS = 8;

/**
 * Adds the options that say where `--model` is served. There is no flag for a key, since other users of the machine
 * could read it.
 */
export function withEndpoint(command: Command): Command {
  return command
    .addOption(
      new Option('--provider <name>', 'openai, anthropic, google, ollama or openai-compatible').env(
        'SKILLWAY_PROVIDER',
      ),
    )
    .addOption(new Option('--base-url <url>', "the model server's URL").env('SKILLWAY_BASE_URL'));
}

export function openModel({ model, provider, baseUrl, workspace }: ModelFlags): LLMClient {
  const name = (typeof model === 'string' ? model : process.env.SKILLWAY_MODEL)?.trim() || undefined;
  try {
    return new LLMClient({
      model: name,
      provider: provider || undefined,
      baseURL: baseUrl,
      maxToolRounds: workspace === undefined ? TOOL_ROUNDS : undefined,
    });
  } catch (error) {
    if (!SkillwayError.is(error, 'model-not-set')) throw error;
    throw new SkillwayError(error.code, error.message, {
      hint: 'Pass --model or set SKILLWAY_MODEL, such as openai:gpt-4o with OPENAI_API_KEY, or ollama:qwen3.',
    });
  }
}
