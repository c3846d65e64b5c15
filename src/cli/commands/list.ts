import { type Command, Option } from 'commander';
import { SkillwayError } from '../../errors.ts';
import { skillsPrompt } from '../../format/skills-prompt.ts';
import type { Skill } from '../../skills/index.ts';
import { positiveInteger, useCatalog, withSources } from '../catalog.ts';
import { type SourceOptions } from '../resolve-sources.ts';
import { colour, count, fitLine, print, printJson, say } from '../output.ts';

interface Options extends SourceOptions {
  format: 'text' | 'json' | 'prompt';
  budget?: number;
}

export function define(command: Command): void {
  withSources(command)
    .addOption(
      new Option('--format <format>', '"prompt" is an <available_skills> block')
        .choices(['text', 'json', 'prompt'])
        .default('text'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--budget <tokens>', 'the most that the prompt may cost', positiveInteger)
    .action((options: Options) => {
      if (options.budget && options.format !== 'prompt')
        throw new SkillwayError('usage', '--budget goes with --format prompt.');
      return useCatalog(options, (skills) => {
        if (options.format === 'json') printJson({ skills: skills.list(), diagnostics: skills.diagnostics });
        else if (options.format === 'prompt') printPrompt(skills.list(), options.budget);
        else printTable(skills.list());
      });
    });
}

function printTable(skills: Skill[]): void {
  const width = Math.min(
    40,
    skills.reduce((widest, { id }) => Math.max(widest, id.length), 0),
  );
  const { bold } = colour();
  const rows = skills.map(({ id, description, manualOnly }) => {
    const label = id.padEnd(width);
    return `${bold(label)}  ${fitLine(`${manualOnly ? '(manual only) ' : ''}${description}`, label.length + 2)}`;
  });
  if (rows.length > 0) print(rows.join('\n'));
}

function printPrompt(skills: Skill[], budget?: number): void {
  const offered = skills.filter((skill) => !skill.manualOnly);
  const { text, omitted } = skillsPrompt(
    offered.map(({ id, description, path }) => ({ name: id, description, location: path })),
    { budget },
  );
  print(text);
  sayLeftOut(
    'over the budget',
    omitted.map(({ name }) => name),
  );
  sayLeftOut(
    'manual only',
    skills.filter((skill) => skill.manualOnly).map(({ id }) => id),
  );
}

function sayLeftOut(reason: string, ids: string[]): void {
  if (ids.length > 0)
    say(
      `Left out ${count(ids.length, 'skill')}, ${reason}: ${ids.slice(0, 20).join(', ')}${ids.length > 20 ? ', …' : ''}`,
    );
}
