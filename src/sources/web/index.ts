import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import * as z from 'zod';
import { digestOf } from '../../catalog/digest.ts';
import { MAIN_FILE, type Source } from '../../catalog/source.ts';
import { httpUrl, labelOf, type RemoteOptions } from '../../client/http.ts';
import { IGNORE_MARK } from '../../client/ignore-mark.ts';
import { admitFiles, isPrivateKey, readIgnoreRules } from '../../client/remote-files.ts';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { PollOptions } from '../poller.ts';
import {
  KEPT_BYTES,
  paced,
  type Remote,
  type RemoteSkill,
  type ServerFile,
  type ServerFiles,
  ServerSource,
  type SkillFault,
} from '../server-source.ts';
import { DISCOVERY_SCHEMA, indexUrlOf } from './discovery.ts';
import { get, getIndex, type HttpReply } from './get.ts';
import { pacedDigest } from './long-bytes.ts';
import { unpack } from './unpack.ts';

/** An index of more skills is searched by name and description, and each is downloaded when it is first read. */
const MOST_DOWNLOADED_AT_SCAN = 100;
const PARALLEL_DOWNLOADS = 6;

const indexSchema = z.object({
  $schema: z.string().optional(),
  skills: z.array(z.unknown()),
});
const namedSchema = z.object({ name: z.string() }).catch({ name: '' });
const itemSchema = z.object({
  name: z
    .string()
    .max(64)
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/),
  description: z.string(),
  type: z.enum(['skill-md', 'archive']),
  url: z.string(),
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/),
  'disable-model-invocation': z.boolean().optional().catch(undefined),
});

type Item = z.infer<typeof itemSchema>;

export interface WebOptions extends Omit<RemoteOptions, 'signal'>, PollOptions {}

/** The skills in a site's `/.well-known/agent-skills/index.json`. Give the site's URL, or the index's. */
export function webSource(address: string | URL, options: WebOptions = {}): Source {
  const url = indexUrlOf(httpUrl(address));
  return new ServerSource(url, (signal) => new WebRemote(url, { ...options, signal }), options);
}

class WebRemote implements Remote {
  readonly #url: URL;
  readonly #options: RemoteOptions;
  readonly #downloads = new Map<string, Promise<ServerFiles>>();
  readonly #held = new LRUCache<string, ServerFiles>({
    maxSize: KEPT_BYTES,
    // A skill too large to keep beside others is kept alone, or each of its files would cost a download.
    sizeCalculation: (files) =>
      Math.min(
        KEPT_BYTES,
        [...files.values()].reduce((sum, { size }) => sum + size + 200, 0),
      ),
  });
  /** The list is cached only if no skill was downloaded for it, so that it depends on the index alone. */
  #last: { index: HttpReply; listed?: (RemoteSkill | SkillFault)[] } | undefined;

  constructor(url: URL, options: RemoteOptions) {
    this.#url = url;
    this.#options = options;
  }

  async list(signal: AbortSignal): Promise<(RemoteSkill | SkillFault)[]> {
    const last = this.#last;
    const index = await getIndex(this.#url, { ...this.#options, signal, known: last?.index });
    if (last?.listed && index.url === last.index.url && index.bytes.equals(last.index.bytes)) {
      last.index = index;
      return last.listed;
    }
    const items = this.#itemsIn(index);
    const downloadsNow = items.length <= MOST_DOWNLOADED_AT_SCAN;
    const skillOrFault = (item: unknown): Promise<RemoteSkill | SkillFault> =>
      this.#skillOf(item, index.url, downloadsNow).catch((error) => {
        // A timeout fails the whole scan, since otherwise each skill would wait for it in turn.
        if (!SkillwayError.is(error) || error.code === 'timeout') throw error;
        return { name: namedSchema.parse(item).name, error };
      });
    const listed = await pMap(items, paced(skillOrFault), { concurrency: PARALLEL_DOWNLOADS, signal });
    this.#last = { index, listed: downloadsNow ? undefined : listed };
    return listed;
  }

  #itemsIn({ bytes }: HttpReply): unknown[] {
    let index;
    try {
      index = indexSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
    } catch (error) {
      const reason = error instanceof SyntaxError ? 'is not valid JSON' : 'has no "skills" list';
      throw new SkillwayError('not-an-index', `The index at ${labelOf(this.#url)} ${reason}.`);
    }
    if (index.skills.length > limits.listItems) {
      const message = `The index at ${labelOf(this.#url)} is over the limit of ${limits.listItems} skills.`;
      throw new SkillwayError('source-too-large', message);
    }
    if (index.$schema === DISCOVERY_SCHEMA) return index.skills;
    throw new SkillwayError('unknown-index', `${labelOf(this.#url)} is not in version 0.2.0 of the discovery format.`, {
      hint: 'Older indexes have no digests, so their files cannot be checked.',
    });
  }

  async #skillOf(listed: unknown, indexUrl: string, downloadsNow: boolean): Promise<RemoteSkill> {
    const { data: item, error } = itemSchema.safeParse(listed);
    if (error)
      throw new SkillwayError('invalid-entry', `Its "${error.issues[0].path.join('.')}" in the index is not valid.`);
    const { type, url, digest, ...header } = item;
    const address = httpUrl(URL.parse(url, indexUrl) ?? '');
    const files = () => this.#filesOf(item, address);
    return {
      name: item.name,
      version: digestOf(JSON.stringify([type, digest, header, downloadsNow])),
      preview: downloadsNow ? await (await files()).get(MAIN_FILE)!.read() : header,
      showsPolicy: downloadsNow,
      files,
    };
  }

  async #filesOf(item: Item, url: URL): Promise<ServerFiles> {
    const key = item.type + item.digest;
    const held = this.#held.get(key);
    if (held) return held;
    const download = this.#downloads.get(key) ?? this.#download(item, url).finally(() => this.#downloads.delete(key));
    this.#downloads.set(key, download);
    const files = await download;
    this.#held.set(key, files);
    return files;
  }

  async #download({ type, digest }: Item, url: URL): Promise<ServerFiles> {
    const token = url.origin === this.#url.origin ? this.#options.token : undefined;
    const maxBytes = type === 'archive' ? limits.skillBytes : limits.mainFileBytes;
    const { bytes, headers } = await get(url, { ...this.#options, token, maxBytes });
    if ((await pacedDigest(bytes)) !== digest) {
      throw new SkillwayError('digest-mismatch', `${labelOf(url)} has another digest than the index lists.`);
    }
    const unpacked = type === 'archive' ? await unpack(bytes) : [{ path: MAIN_FILE, bytes }];
    const files = admitFiles(unpacked.map((file) => ({ ...file, size: file.bytes.length })));
    const isIgnored = await readIgnoreRules(headers?.has(IGNORE_MARK) ? [] : files, (file) => file.bytes);
    const held = new Map<string, ServerFile>();
    const pace = new Pace();
    for (const file of files) {
      if (isIgnored(file.path)) continue;
      held.set(file.path, {
        ...file,
        digest: await pacedDigest(file.bytes),
        isKey: isPrivateKey(file),
        read: async () => file.bytes,
      });
      if (pace.due) await pace.rest();
    }
    return held;
  }
}
