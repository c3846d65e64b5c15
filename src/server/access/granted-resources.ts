import { unescape } from 'node:querystring';
import { ResourceNotFoundError, UriTemplate } from '@modelcontextprotocol/server';
import type { Completer, Definitions, ResourceTemplateDefinition } from '../definitions.ts';
import { matches, type Pattern } from './patterns.ts';

/** `rules` holds each rule's patterns. An exclusion also takes single URIs out of a template that its rule grants. */
export function grantedResources(resources: Definitions['resources'], rules: Pattern[][]): Definitions['resources'] {
  return resources?.flatMap((each) => {
    const written = ('uri' in each ? each.uri : each.uriTemplate).normalize();
    const granting = rules.filter((patterns) => matches(patterns, written));
    if (granting.length === 0) return [];
    const exclusions = granting.map((patterns) => patterns.filter(({ excludes }) => excludes));
    if ('uri' in each || exclusions.some(({ length }) => length === 0)) return each;
    return without(each, (uri) => {
      const spellings = [uri, unescape(uri).normalize()];
      const hits = ({ expression }: Pattern): boolean => spellings.some((spelling) => expression.test(spelling));
      return exclusions.every((patterns) => patterns.some(hits));
    });
  });
}

function without(
  template: ResourceTemplateDefinition,
  isExcluded: (uri: string) => boolean,
): ResourceTemplateDefinition {
  const pattern = new UriTemplate(template.uriTemplate);
  const narrowed =
    (name: string, complete: Completer): Completer =>
    async (typed, others, context) =>
      (await complete(typed, others, context)).filter(
        (value) => !isExcluded(pattern.expand({ ...others, [name]: value })),
      );
  return {
    ...template,
    complete: Object.fromEntries(
      Object.entries(template.complete ?? {}).map(([name, complete]) => [name, narrowed(name, complete)]),
    ),
    handler(uri, variables, context) {
      // An exclusion must hold whatever the query is, and in whatever order the query has its variables.
      if ([uri, uri.split('?', 1)[0], pattern.expand(variables)].some(isExcluded)) throw new ResourceNotFoundError(uri);
      return template.handler(uri, variables, context);
    },
  };
}
