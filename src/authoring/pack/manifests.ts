import { digestOf } from '../../catalog/digest.ts';
import { DISCOVERY_SCHEMA } from '../../sources/web/discovery.ts';
import type { ChosenSkill } from './choose-skills.ts';

export interface Publisher {
  /** Of the marketplace, and of its one plugin. */
  name: string;
  owner: string;
}

const MOST_NAMED = 10;

/** Each archive lies beside the index, so the site can be served from any address. */
export function webIndex(skills: readonly ChosenSkill[], digests: readonly string[]): object {
  return {
    $schema: DISCOVERY_SCHEMA,
    skills: skills.map(({ header: { name, description, manualOnly } }, at) => ({
      name,
      description,
      'disable-model-invocation': manualOnly || undefined,
      type: 'archive',
      url: `${name}.zip`,
      digest: digests[at],
    })),
  };
}

/** Claude Code updates a plugin only when its version changes, so the version is made from the content. */
export function claudeManifests(
  skills: readonly ChosenSkill[],
  digests: readonly string[],
  { name, owner }: Publisher,
): { marketplace: object; plugin: object } {
  const names = skills.map(({ header }) => header.name);
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  const description = `Agent Skills: ${names.slice(0, MOST_NAMED).join(', ')}${more}.`;
  const version = `0.0.0-h${digestOf(JSON.stringify([names, digests])).slice(-12)}`;
  return {
    marketplace: {
      name,
      owner: { name: owner },
      description,
      plugins: [{ name, source: `./plugins/${name}`, description }],
    },
    plugin: { name, version, description, author: { name: owner } },
  };
}
