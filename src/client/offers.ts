// What a server says that it has, by the skills extension where it declares that, and by FastMCP's convention otherwise.
import { unescape } from 'node:querystring';
import type { Client } from '@modelcontextprotocol/client';
import pMap from 'p-map';
import * as z from 'zod';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { allPages, ask, isNotFound, isSkillFault, type RequestOptions } from './requests.ts';

const EXTENSION = 'io.modelcontextprotocol/skills';
export const PARALLEL_SKILLS = 16;

// Only the URI is required here, so one bad entry fails that skill alone, when its manifest is read.
const entrySchema = z.looseObject({
  uri: z.string().catch(''),
  frontmatter: z.record(z.string(), z.unknown()).catch({}),
});
const pageSchema = z.object({
  skills: z.array(entrySchema.catch({ uri: '', frontmatter: {} })),
  nextCursor: z.string().nullish(),
});
const resourcesSchema = z.object({
  resources: z.array(z.object({ uri: z.string(), description: z.string().optional() })),
  nextCursor: z.string().nullish(),
});
const getSchema = z.object({ skill: entrySchema });

export interface SkillSummary {
  /** All between the URI's scheme and `/SKILL.md`, so it can hold a slash. */
  name: string;
  description: string;
  uri: string;
}

export interface Offer extends SkillSummary {
  /** The extension's entry. Without one, the skill's files are in its `_manifest`. */
  entry?: z.infer<typeof entrySchema>;
}

/** `onOffer` is called for each skill as soon as it is known, while later pages are still to come. */
export async function listOffers(
  client: Client,
  options: RequestOptions,
  onOffer?: (offer: Offer) => void,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  const add = (offer: Offer): void => {
    offers.push(offer);
    onOffer?.(offer);
  };
  if (!hasExtension(client)) {
    for (const offer of await listedResources(client, options)) add(offer);
    return offers;
  }
  const [entries, resources] = await Promise.all([
    allPages(
      async (params, sdk) => {
        const { skills, nextCursor } = await client.request({ method: 'skills/list', params }, pageSchema, sdk);
        return [skills.map(offerOf), nextCursor];
      },
      options,
      add,
    ),
    listedResources(client, options).catch(noneOnFault),
  ]);
  // `skills/list` may leave skills out, as it must leave out large ones.
  const unlisted = resources.filter(({ uri }) => !entries.has(uri));
  const found = await pMap(unlisted, ({ uri }) => getOffer(client, uri, options).catch(noneOnFault), {
    concurrency: PARALLEL_SKILLS,
  });
  for (const offer of found.flat()) add(offer);
  return offers;
}

function noneOnFault(error: unknown): never[] {
  if (isSkillFault(error)) return [];
  throw error;
}

export async function findOffer(client: Client, name: string, options: RequestOptions): Promise<Offer> {
  const uri = `skill://${encodePath(name)}/${MAIN_FILE}`;
  if (!hasExtension(client)) return { name, description: '', uri };
  try {
    return await getOffer(client, uri, options);
  } catch (error) {
    if (!isNotFound(error) && !SkillwayError.is(error, 'bad-reply')) throw error;
    // The extension allows other schemes.
    const offer = (await listOffers(client, options)).find((each) => each.name === name);
    if (!offer) throw error;
    return offer;
  }
}

/** Escapes no more than a URI needs, since some servers look a path up without decoding it. */
export function encodePath(path: string): string {
  return encodeURI(Buffer.from(path).toString()).replace(/[#?]/g, encodeURIComponent);
}

function hasExtension(client: Client): boolean {
  return client.getServerCapabilities()?.extensions?.[EXTENSION] !== undefined;
}

async function getOffer(client: Client, uri: string, options: RequestOptions): Promise<Offer> {
  const { skill } = await ask(
    (sdk) => client.request({ method: 'skills/get', params: { uri } }, getSchema, sdk),
    options,
  );
  if (unescape(skill.uri) === unescape(uri)) return offerOf(skill);
  throw new SkillwayError('bad-reply', `Asked for ${uri}, the server described another skill.`);
}

async function listedResources(client: Client, options: RequestOptions): Promise<Offer[]> {
  if (!client.getServerCapabilities()?.resources) return [];
  const listed = await allPages(async (params, sdk) => {
    const { resources, nextCursor } = await client.request({ method: 'resources/list', params }, resourcesSchema, sdk);
    return [resources, nextCursor];
  }, options);
  const isMain = (uri: string): boolean => uri.startsWith('skill://') && uri.endsWith(`/${MAIN_FILE}`);
  // A server that lists supporting files also lists any SKILL.md among them.
  const isNested = (uri: string): boolean =>
    !listed.has(`${uri.slice(0, -MAIN_FILE.length)}_manifest`) &&
    [...uri.matchAll(/\//g)].slice(2, -1).some(({ index }) => listed.has(`${uri.slice(0, index)}/${MAIN_FILE}`));
  return [...listed.values()]
    .filter(({ uri }) => isMain(uri) && !isNested(uri))
    .map(({ uri, description = '' }) => ({ name: nameOf(uri), description, uri }));
}

function offerOf(entry: NonNullable<Offer['entry']>): Offer {
  const { description } = entry.frontmatter;
  return {
    name: nameOf(entry.uri),
    description: typeof description === 'string' ? description : '',
    uri: entry.uri,
    entry,
  };
}

function nameOf(uri: string): string {
  return unescape(uri.replace(/^[^:/]*:\/*/, '').replace(/\/SKILL\.md$/, ''));
}
