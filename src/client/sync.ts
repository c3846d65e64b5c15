import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import type { Client } from '@modelcontextprotocol/client';
import pMap from 'p-map';
import { explain, SkillwayError } from '../errors.ts';
import { expandHome } from '../hosts/index.ts';
import { Pace } from '../pace.ts';
import { download, type DownloadOptions, folderNameFor } from './download.ts';
import { filesOf } from './manifest.ts';
import { findOffer, listOffers, type Offer, PARALLEL_SKILLS, type SkillSummary } from './offers.ts';
import { changeFolders } from './replace-folder.ts';
import { isSkillFault, type RequestOptions } from './requests.ts';
import { foldPath, pathClash } from './safe-paths.ts';

const MOST_FAILURES_SHOWN = 5;

export interface SkillManifest {
  name: string;
  /** `hash` is `sha256:` and 64 hex digits. */
  files: { path: string; size: number; hash: string }[];
}

/**
 * Every skill that the server offers. No file is read.
 *
 * @example
 * for (const { name, description } of await listSkills(client)) console.log(name, description);
 */
export async function listSkills(client: Client, options: RequestOptions = {}): Promise<SkillSummary[]> {
  return (await listOffers(client, options)).map(({ name, description, uri }) => ({ name, description, uri }));
}

/**
 * Lists a skill's files with their sizes and digests. Files that are withheld by name, such as `.env`, are left out.
 *
 * @example
 * const { files } = await getSkillManifest(client, 'tides');
 */
export async function getSkillManifest(
  client: Client,
  name: string,
  options: RequestOptions = {},
): Promise<SkillManifest> {
  const files = await filesOf(client, await findOffer(client, name, options), options);
  return { name, files: files.map(({ path, size, digest }) => ({ path, size, hash: digest })) };
}

/**
 * Writes one skill, whole and verified, to a folder of its name in `targetDir`. Resolves to that folder's path.
 *
 * @example
 * const folder = await downloadSkill(client, 'tides', './skills', { overwrite: true });
 */
export async function downloadSkill(
  client: Client,
  name: string,
  targetDir: string,
  options: DownloadOptions = {},
): Promise<string> {
  const root = resolve(expandHome(targetDir));
  const folder = join(root, folderNameFor(name));
  await changeFolders(
    root,
    async (replace) => {
      if (!options.overwrite && exists(folder)) {
        throw new SkillwayError('already-exists', `${folder} already exists.`, {
          hint: 'Pass `overwrite` to update it.',
        });
      }
      await download(client, await findOffer(client, name, options), { root, replace }, options);
    },
    options,
  );
  return folder;
}

/**
 * Downloads every skill that `targetDir` lacks, and with `overwrite` updates the others. Resolves to the folders that
 * changed. A faulty skill does not stop the rest: the call fails once they are written.
 *
 * @example
 * const client = await connectTo('http://127.0.0.1:3000/mcp');
 * await syncSkills(client, '~/.agents/skills', { overwrite: true });
 */
export async function syncSkills(client: Client, targetDir: string, options: DownloadOptions = {}): Promise<string[]> {
  const root = resolve(expandHome(targetDir));
  // Folders are compared with each page while the server works on the next.
  const offers = new Readable({ objectMode: true, read() {} });
  const listed = listOffers(client, options, (offer) => offers.push(offer));
  void listed.catch(() => {}).then(() => offers.push(null));
  const pace = new Pace(options.signal);
  const owners = new Map<string, Offer>();
  const failures: [name: string, error: Error][] = [];

  const folders = await changeFolders(
    root,
    (replace) => {
      async function sync(offer: Offer): Promise<string[]> {
        const name = folderNameFor(offer.name);
        const owner = owners.get(foldPath(name));
        if (owner) throw pathClash(owner.name, offer.name);
        owners.set(foldPath(name), offer);
        if (pace.due) await pace.rest();
        if (!options.overwrite && exists(join(root, name))) return [];
        return (await download(client, offer, { root, replace, ready: listed }, options)) ? [join(root, name)] : [];
      }
      const noteFault = (offer: Offer, error: unknown): string[] => {
        if (!isSkillFault(error)) throw error;
        failures.push([offer.name, error]);
        return [];
      };
      return pMap(offers, (offer: Offer) => sync(offer).catch((error) => noteFault(offer, error)), {
        concurrency: PARALLEL_SKILLS,
      });
    },
    options,
  );
  const { length } = await listed;
  if (failures.length > 0) throw incomplete(failures, length);
  return folders.flat();
}

/** The error has the code of the first failure, and all the failures as its cause. */
function incomplete(failures: [name: string, error: Error][], total: number): SkillwayError {
  const errors = failures.map(([, error]) => error);
  const lines = failures
    .slice(0, MOST_FAILURES_SHOWN)
    .map(([name, error]) => `\n${JSON.stringify(name.slice(0, 200))}: ${explain(error)}`);
  const message = `${failures.length} of ${total} skills could not be synced, and are as they were.${lines.join('')}`;
  return new SkillwayError(SkillwayError.is(errors[0]) ? errors[0].code : 'server-error', message, {
    cause: new AggregateError(errors),
  });
}
const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
