import type { Command } from 'commander';
import { rankWithVerdict } from '../../routing/index.ts';
import { positiveInteger, useCatalog, withSources } from '../catalog.ts';
import { type SourceOptions } from '../resolve-sources.ts';
import { embedIfQuick, type EmbeddingsFlag, embeddingsOption, onRequest } from '../embeddings.ts';
import { colour, fitLine, print, printJson, say } from '../output.ts';

interface Options extends SourceOptions, EmbeddingsFlag {
  limit: number;
  json?: boolean;
}

export function define(command: Command): void {
  withSources(command)
    .argument('<query...>', 'the request, in plain words')
    .option('--limit <count>', 'how many skills to show', positiveInteger, 5)
    .addOption(embeddingsOption())
    .option('--json', 'print JSON')
    .action((words: string[], options: Options) =>
      useCatalog(
        options,
        async (skills) => {
          const query = words.join(' ');
          await embedIfQuick(skills);
          const corpus = skills.corpus();
          const ranking = await rankWithVerdict(corpus, query, { limit: options.limit });
          const hits = ranking.hits.map(({ skill, score, foundBy }) => {
            const { id, name, description, uri, path } = skill;
            return { id, name, description, uri, path, score, foundBy, matched: corpus.matchedWords(query, skill) };
          });
          const suggestions = ranking.suggestions.map(({ skill }) => skill.id);
          const { skill, method } = await skills.route(query);
          if (options.json)
            return printJson({ hits, suggestions, route: { skill: skill?.id, method }, searchMode: skills.searchMode });

          const { bold, dim } = colour();
          for (const [rank, { id, description, score, foundBy, matched }] of hits.entries()) {
            const reasons = [...matched, ...(foundBy === 'words' ? [] : ['(similar meaning)'])];
            print(`${rank + 1}. ${bold(id)}  ${dim(score.toFixed(2))}`);
            print(`   ${fitLine(description, 3)}\n   ${dim(fitLine(`matched: ${reasons.join(', ')}`, 3))}`);
          }
          if (hits.length > 0)
            say(
              suggestions.length > 0
                ? `Suggested: ${suggestions.join(', ')}.`
                : 'No skill fits well enough to be suggested.',
            );
          if (skill) say(`Routed to ${skill.id}, with no model.`);
          else say(hits.length > 0 ? 'No skill clearly leads: a model would be asked.' : 'No skill matches.');
        },
        onRequest(options),
      ),
    );
}
