import { indexDocuments } from '../../search/index.ts';
import type { Awaitable } from '../definitions.ts';

/** What is searched of a tool. */
export interface ToolText {
  name: string;
  /** Its title and description. */
  description: string;
  /** The names and descriptions of its top-level parameters. */
  parameters: string;
}

/** The positions of the tools that match, in the order to show them. */
export type Finder = (wanted: string, limit: number) => Awaitable<number[]>;

/** Best first, by the index that skills have. */
export function rankingFinder(tools: readonly ToolText[]): Finder {
  const index = indexDocuments(
    tools.map(({ name, description, parameters }) => ({ name, description, body: parameters })),
  );
  return (query, limit) => index.search(query, { limit }).map(({ id }) => id);
}
