import { unescape } from 'node:querystring';
import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { MAIN_FILE, type SkillFile } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { encodePath, type Offer } from './offers.ts';
import { admitFiles } from './remote-files.ts';
import { readResource, type RequestOptions } from './requests.ts';

const size = z.int().nonnegative();
const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/, 'Expected "sha256:" and 64 hex digits');
const entrySchema = z.object({
  uri: z.string().endsWith(`/${MAIN_FILE}`),
  frontmatter: z.object({ name: z.string(), description: z.string() }),
  resources: z.array(z.object({ uri: z.string(), size, digest })),
});
const manifestSchema = z.object({
  skill: z.string(),
  files: z.array(z.object({ path: z.string(), size, hash: digest })),
});

export interface RemoteFile extends SkillFile {
  uri: string;
}

/**
 * A skill's checked list of files, without those that are withheld by name. An entry from the skills extension needs no
 * request.
 */
export async function filesOf(client: Client, offer: Offer, options: RequestOptions): Promise<RemoteFile[]> {
  const root = offer.uri.slice(0, -MAIN_FILE.length);
  return admitFiles(offer.entry ? filesInEntry(offer, root) : await filesInManifest(client, offer, root, options));
}

function filesInEntry({ name, entry }: Offer, root: string): RemoteFile[] {
  if (entry?.resources === 'dynamic') {
    throw new SkillwayError(
      'unverifiable-skill',
      `The server gives no digests for "${name}", so it cannot be checked.`,
    );
  }
  return parsed(entrySchema, entry, name).resources.map((file) => {
    if (file.uri.startsWith(root)) return { ...file, path: unescape(file.uri.slice(root.length)) };
    throw new SkillwayError('unsafe-path', `${JSON.stringify(file.uri.slice(0, 200))} is outside the skill's folder.`);
  });
}

async function filesInManifest(
  client: Client,
  { name }: Offer,
  root: string,
  options: RequestOptions,
): Promise<RemoteFile[]> {
  const text = await readResource(client, `${root}_manifest`, options);
  if (text === undefined) throw invalid(`Could not read manifest of "${name}": the reply is empty.`);
  if (typeof text !== 'string') throw invalid(`Unexpected manifest format for "${name}": it is not text.`);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw invalid(`Invalid manifest JSON for "${name}".`);
  }
  return parsed(manifestSchema, json, name).files.map(({ path, size, hash }) => ({
    path,
    size,
    digest: hash,
    uri: root + encodePath(path),
  }));
}

function parsed<Value>(schema: z.ZodType<Value>, value: unknown, name: string): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw invalid(`Invalid manifest format for "${name}", at ${path.join('.') || 'its top'}: ${message}.`);
}

function invalid(message: string): SkillwayError {
  return new SkillwayError('invalid-manifest', message);
}
