import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { SkillAgent } from '../../agent/skill-agent.ts';
import { SkillwayError } from '../../errors.ts';
import { useCatalog, withSources } from '../catalog.ts';
import { chat, showAnswer } from '../chat.ts';
import { openModel, withEndpoint } from '../model.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[query...]', 'the request, or - to read it from stdin; without one, a chat')
    .option('-m, --model <name>', 'such as openai:gpt-4o or ollama:qwen3 (env: SKILLWAY_MODEL)')
    .option('--skill <name>', 'use this skill, with no routing')
    .option('--json', 'print the result as JSON; in a chat, one line a turn');
  withSources(withEndpoint(command)).action(async (words: string[], options) => {
    const llm = openModel(options);
    const query = words.join(' ') === '-' ? await text(process.stdin) : words.join(' ');
    if (words.length > 0 && !query.trim()) throw new SkillwayError('empty-query', 'The request is empty.');

    await useCatalog(options, async (skills) => {
      const agent = new SkillAgent({ name: 'skillway', llm, skills });
      const skillName = options.skill && skills.require(options.skill).id;
      const answer = async (request: string, signal?: AbortSignal) => {
        if (!options.json) return showAnswer(agent, request, { skillName, signal });
        const result = await agent.respond(request, { skillName, signal });
        return query ? printJson(result) : print(JSON.stringify(result));
      };
      await (query ? answer(query) : chat(agent, answer));
    });
  });
}
