import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { MAIN_FILE } from '../catalog/source.ts';
import { TEMPLATE } from '../check/template.ts';
import { checkPath } from '../client/safe-paths.ts';
import { SkillwayError } from '../errors.ts';
import { validateSkillProperties } from '../format/toolkit/validate.ts';
import { scalarOf } from '../format/yaml.ts';

export interface NewSkillOptions {
  /** The folder that gets the skill's folder. Default: `skills`. */
  parent?: string;
  /** What the skill does and when to use it. Default: a reminder to write that. */
  description?: string;
  /** Works out the files and writes nothing. */
  dryRun?: boolean;
}

export interface NewSkill {
  folder: string;
  /** Each file's text, by its absolute path. */
  files: Record<string, string>;
}

/**
 * Writes a skill that follows the specification, with trigger tests to fill in. Never overwrites.
 *
 * @example
 * const { folder } = newSkill('tide-log', { description: 'Logs tides. Use when a harbour is named.' });
 */
export function newSkill(name: string, { parent = 'skills', description, dryRun }: NewSkillOptions = {}): NewSkill {
  const topic = name.replaceAll('-', ' ');
  description = description?.trim() ?? `Helps with ${topic}. ${TEMPLATE.description}`;
  requireValid(name, description);
  // Nobody could install a skill called `con` or `aux`, nor check it out on Windows.
  checkPath(name);
  const folder = resolve(parent, name);
  if (lstatSync(folder, { throwIfNoEntry: false })) {
    throw new SkillwayError('skill-exists', `${folder} already exists.`, { hint: 'Choose another name.' });
  }
  const header = `---\nname: ${scalarOf(name)}\ndescription: ${scalarOf(description)}\n---\n`;
  const triggers = [
    { query: `Help me with ${topic}`, should_trigger: true },
    { query: 'What is the tallest mountain on Earth?', should_trigger: false },
  ];
  const files = {
    [join(folder, MAIN_FILE)]: `${header}\n${bodyFor(topic)}`,
    [join(folder, 'evals', 'trigger-eval.json')]: `${JSON.stringify(triggers, undefined, 2)}\n`,
  };
  for (const [path, text] of dryRun ? [] : Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
  }
  return { folder, files };
}

function requireValid(name: string, description: string): void {
  const [fault = name !== name.trim() && 'A name cannot start or end with a space'] = validateSkillProperties({
    name,
    description,
  });
  if (!fault) return;
  const slug = name
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-');
  throw new SkillwayError('invalid-skill', `${fault}.`, { hint: slug && slug !== name ? `Try "${slug}".` : undefined });
}

function bodyFor(topic: string): string {
  return `# ${topic.replace(/^./u, (first) => first.toUpperCase())}

${TEMPLATE.opening}

## Steps

1. ${TEMPLATE.steps[0]}
2. ${TEMPLATE.steps[1]}
`;
}
