import type { Command } from 'commander';
import { positiveInteger, type SourceOptions, useCatalog, withSources } from '../catalog.ts';
import { colour, fitLine, print, printJson, say } from '../output.ts';

interface Options extends SourceOptions {
  limit: number;
  json?: boolean;
}

export function define(command: Command): void {
  withSources(command)
    .argument('<query...>', 'the request, in plain words')
    .option('--limit <count>', 'how many skills to show', positiveInteger, 5)
    .option('--json', 'print JSON')
    .action((words: string[], options: Options) =>
      useCatalog(options, async (skills) => {
        const query = words.join(' ');
        const hits = (await skills.search(query, { limit: options.limit })).map(({ skill, score }) => {
          const { id, name, description, uri, path } = skill;
          return { id, name, description, uri, path, score, matched: skills.corpus().matchedWords(query, skill) };
        });
        const { skill, method } = await skills.route(query);
        if (options.json) return printJson({ hits, route: { skill: skill?.id, method } });

        const { bold, dim } = colour();
        for (const [rank, { id, description, score, matched }] of hits.entries()) {
          print(`${rank + 1}. ${bold(id)}  ${dim(score.toFixed(2))}`);
          print(`   ${fitLine(description, 3)}\n   ${dim(fitLine(`matched: ${matched.join(', ')}`, 3))}`);
        }
        if (skill) say(`Routed to ${skill.id}, with no model.`);
        else say(hits.length > 0 ? 'No skill clearly leads: a model would be asked.' : 'No skill matches.');
      }),
    );
}
