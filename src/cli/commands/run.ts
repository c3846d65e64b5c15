import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { SkillAgent, type TurnOptions } from '../../agent/skill-agent.ts';
import { SkillwayError } from '../../errors.ts';
import { useCatalog, withSources } from '../catalog.ts';
import { chat, showAnswer, showToolCall } from '../chat.ts';
import { embedIfQuick, embeddingsOption, onRequest } from '../embeddings.ts';
import { openModel, withEndpoint } from '../model.ts';
import { print, printJson } from '../output.ts';
import { showChanges, useWorkspace, withWorkspace } from '../workspace.ts';

export function define(command: Command): void {
  command
    .argument('[query...]', 'the request, or - to read it from stdin; without one, a chat')
    .option('-m, --model <name>', 'such as openai:gpt-4o or ollama:qwen3 (env: SKILLWAY_MODEL)')
    .option('--skill <name>', 'use this skill, with no routing')
    .addOption(embeddingsOption())
    .option('--json', 'print the result as JSON; in a chat, one line a turn');
  withSources(withWorkspace(withEndpoint(command))).action(async (words: string[], options) => {
    const llm = openModel(options);
    const query = words.join(' ') === '-' ? await text(process.stdin) : words.join(' ');
    if (words.length > 0 && !query.trim()) throw new SkillwayError('empty-query', 'The request is empty.');

    await useCatalog(
      options,
      (skills) =>
        useWorkspace(options, async (workspace, interrupted) => {
          const agent = new SkillAgent({ name: 'skillway', llm, skills, workspace });
          const skillName = options.skill && skills.require(options.skill).id;
          if (!skillName) await embedIfQuick(skills);

          async function printResult(request: string, turn: TurnOptions): Promise<void> {
            const result = await agent.respond(request, { ...turn, onToolCall: workspace && showToolCall });
            const whole = { ...result, changedFiles: await workspace?.changes(), searchMode: skills.searchMode };
            return query ? printJson(whole) : print(JSON.stringify(whole));
          }
          async function answer(request: string, signal?: AbortSignal): Promise<void> {
            try {
              const turn = { skillName, signal };
              await (options.json ? printResult(request, turn) : showAnswer(agent, request, turn));
            } finally {
              // A turn that failed or was stopped may have changed files too.
              const changes = (await workspace?.changes()) ?? [];
              if (workspace && (changes.length > 0 || !options.json)) showChanges(workspace, changes);
            }
          }
          await (query ? answer(query, interrupted) : chat(agent, answer, interrupted));
        }),
      onRequest(options),
    );
  });
}
