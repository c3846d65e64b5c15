// The SKILL.md of a skill in code. It holds all that a model needs, so every face shows the same skill.
import { ONLY_ON } from '../../catalog/visibility.ts';
import { oneLineJson, yamlKey } from '../../format/plain-yaml.ts';
import { jsonSchemasOf } from '../../server/mcp/tools.ts';
import type { SkillAction, SkillExample, SkillParameter, SkillToolRef } from './content.ts';
import type { SkillInstance } from './skill-instance.ts';
import type { ServedTools } from './tool-validation.ts';

/** Without `tools`, nothing is said of which ones exist. */
export function skillText(skill: SkillInstance, instructions: string, tools: ServedTools | undefined): string {
  const { parameters = [], examples = [], actions = [] } = skill.metadata;
  const body = [
    instructions.replace(/^\s*\n/, '').trimEnd(),
    section('Parameters', parameters.map(parameterItem)),
    section('Examples', examples.map(exampleItem)),
    section(
      'Tools',
      skill.getToolRefs().map((ref) => toolItem(ref, tools)),
    ),
    section('Actions', actions.map(actionItem)),
  ];
  return `---\n${header(skill)}---\n\n${body.filter(Boolean).join('\n\n')}\n`;
}

/** What the specification has no field for goes under `metadata`, which holds only text. */
function header(skill: SkillInstance): string {
  const { name, description, license, compatibility, allowedTools, specMetadata } = skill.metadata;
  const { tags, category, rating, bundleVersion, visibility } = skill.metadata;
  const extras = {
    title: name === skill.name ? undefined : name,
    tags: tags?.join(', ') || undefined,
    category,
    rating: rating?.toString(),
    'bundle-version': bundleVersion,
    [ONLY_ON]: visibility === 'both' ? undefined : visibility,
  };
  const metadata = [...new Map([...present(extras), ...present(specMetadata ?? {})])];
  const fields = {
    name: skill.name,
    description: description.trim(),
    license,
    compatibility,
    'allowed-tools': allowedTools || undefined,
  };
  return [
    ...present(fields).map(([key, value]) => `${key}: ${key === 'name' ? yamlKey(skill.name) : oneLineJson(value)}\n`),
    ...(metadata.length > 0 ? ['metadata:\n'] : []),
    ...metadata.map(([key, value]) => `  ${yamlKey(key)}: ${oneLineJson(value)}\n`),
  ].join('');
}

const present = (fields: object): [string, unknown][] =>
  Object.entries(fields).filter(([, value]) => value !== undefined);

const section = (title: string, items: string[]): string =>
  items.length > 0 ? `## ${title}\n\n${items.join('\n')}` : '';

/** Each part is kept to one line, so that no text can pass for another item. */
function item(head: string, text: string | undefined, details: Record<string, string | undefined> = {}): string {
  const lines = [`- ${head}${text ? `: ${text}` : ''}`, ...present(details).map((pair) => `- ${pair.join(': ')}`)];
  return lines.map((line) => line.split(/[\r\n]+/).join(' ')).join('\n  ');
}

/** A backquote can stand only inside a JSON string, where it has an escape. */
const json = (value: unknown): string | undefined =>
  value === undefined ? undefined : `\`${JSON.stringify(value).replaceAll('`', '\\u0060')}\``;

const need = (required: boolean | undefined): string => (required ? 'required' : 'optional');

function parameterItem({ name, description, required, type = 'string', default: usual }: SkillParameter): string {
  const fallback = usual === undefined ? '' : `, default ${json(usual)}`;
  return item(`\`${name}\` (${type}, ${need(required)}${fallback})`, description);
}

function exampleItem({ scenario, parameters, expectedOutcome }: SkillExample): string {
  return item(scenario, undefined, { Parameters: json(parameters), 'Expected outcome': expectedOutcome });
}

function toolItem({ name, purpose, required }: SkillToolRef, tools: ServedTools | undefined): string {
  const definition = tools?.get(name)?.definition;
  const absence = tools && !tools.has(name) ? ', not available on this server' : '';
  const description = typeof definition?.description === 'string' ? definition.description : undefined;
  const { $schema: _, ...schema } = definition ? jsonSchemasOf(definition).inputSchema : { $schema: undefined };
  return item(`\`${name}\` (${need(required)}${absence})`, purpose ?? description, {
    'Input schema': definition && json(schema),
  });
}

function actionItem({ actionId, summary, description, inputJsonSchema, outputJsonSchema }: SkillAction): string {
  return item(`\`${actionId}\``, summary, {
    Description: description,
    'Input schema': json(inputJsonSchema),
    'Output schema': json(outputJsonSchema),
  });
}
