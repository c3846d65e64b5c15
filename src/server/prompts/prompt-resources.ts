import { promptUri } from '../../prompt-files/prompt-uri.ts';
import type { Definitions, PromptDefinition, ResourceDefinition } from '../definitions.ts';

/** A prompt as the catalog and `list_prompts` show it. */
export function summaryOf({ name, description, arguments: args = [] }: PromptDefinition) {
  return {
    name,
    description: description ?? null,
    arguments: args.map(({ name, description = null, required = false }) => ({ name, description, required })),
  };
}

/** Adds a catalog of the prompts and a document for each, for clients that browse resources. */
export function withPromptResources(definitions: Definitions): Definitions {
  const { prompts = [], resources = [] } = definitions;
  if (prompts.length === 0) return definitions;
  const catalog = textResource(
    {
      uri: 'prompt://catalog',
      name: 'prompt-catalog',
      description: "The server's prompts, with their arguments and the URIs of their documents.",
      mimeType: 'application/json',
    },
    () =>
      JSON.stringify(
        prompts.map((prompt) => ({ ...summaryOf(prompt), uri: promptUri(prompt.name) })),
        undefined,
        2,
      ),
  );
  const documents = prompts.map((prompt) => {
    const { name, title, description } = prompt;
    const facts = { uri: promptUri(name), name, title, description, mimeType: 'text/markdown' };
    return textResource(facts, () => prompt.document ?? describe(prompt));
  });
  return { ...definitions, resources: [...resources, catalog, ...documents] };
}

function textResource(facts: Omit<ResourceDefinition, 'handler'>, text: () => string): ResourceDefinition {
  return { ...facts, handler: (uri) => ({ contents: [{ uri, mimeType: facts.mimeType, text: text() }] }) };
}

/** A prompt in code is not run for its document: it needs arguments, and may do anything. */
function describe({ name, title = name, description, arguments: args = [] }: PromptDefinition): string {
  const items = args.map(({ name, description, required }) => {
    return `- \`${name}\` (${required ? 'required' : 'optional'})${description ? `: ${description}` : ''}`;
  });
  const parts = [`# ${title}`, description, items.length > 0 && `## Arguments\n\n${items.join('\n')}`];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
