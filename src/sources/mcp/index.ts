import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { digestOf } from '../../catalog/digest.ts';
import { unprefixed } from '../../catalog/ids.ts';
import { POLICY_FILE } from '../../catalog/policy-file.ts';
import { MAIN_FILE, type Source } from '../../catalog/source.ts';
import { httpUrl, type RemoteOptions } from '../../client/http.ts';
import { IGNORE_MARK } from '../../client/ignore-mark.ts';
import { filesOf, type RemoteFile } from '../../client/manifest.ts';
import { listOffers, type Offer, PARALLEL_SKILLS } from '../../client/offers.ts';
import { isPrivateKey, readIgnoreRules } from '../../client/remote-files.ts';
import { isSkillFault, type RequestOptions } from '../../client/requests.ts';
import { checkPath } from '../../client/safe-paths.ts';
import { readVerified } from '../../client/verified-read.ts';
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
import { Connection } from './connection.ts';

/** What FastMCP lists for a description that is absent, or that starts on the next line. */
const NO_DESCRIPTION = /^\s*([>|][-+\d]*\s*)?$/;

export interface McpOptions extends Omit<RemoteOptions, 'signal'>, PollOptions {}

/** The skills of an MCP server. It is searched by what the server lists; a file is fetched when it is first read. */
export function mcpSource(address: string | URL, options: McpOptions = {}): Source {
  const url = httpUrl(address);
  return new ServerSource(url, (signal) => new McpRemote(url, { ...options, signal }), options);
}

class McpRemote implements Remote {
  readonly lacksModes = true;
  readonly #connection: Connection;
  readonly #options: RequestOptions;
  readonly #contents = new LRUCache<string, Uint8Array>({
    maxSize: KEPT_BYTES,
    sizeCalculation: (bytes) => bytes.length + 200,
  });
  /** The `_manifest` of each skill that has been used, by its URI. Only these are asked for again at a scan. */
  readonly #manifests = new Map<string, { files: RemoteFile[]; version: string }>();
  /**
   * The files found to hold a private key. The extension forbids prefetching, so this is known only after a file was
   * requested.
   */
  readonly #keys = new Set<string>();
  #withholdsIgnored = false;

  constructor(url: URL, options: RemoteOptions) {
    this.#connection = new Connection(url, options);
    this.#options = options;
  }

  async list(signal: AbortSignal): Promise<(RemoteSkill | SkillFault)[]> {
    const offers = await this.#connection.use((client) => {
      this.#withholdsIgnored = client.getServerCapabilities()?.experimental?.[IGNORE_MARK] !== undefined;
      return listOffers(client, { ...this.#options, signal });
    });
    const skillOrFault = (offer: Offer): Promise<RemoteSkill | SkillFault> =>
      this.#skillOf(offer).catch((error) =>
        isSkillFault(error) ? { name: offer.name, error } : Promise.reject(error),
      );
    return pMap(offers, paced(skillOrFault), { concurrency: PARALLEL_SKILLS, signal });
  }

  async #skillOf(offer: Offer): Promise<RemoteSkill> {
    const { name, description, uri, entry } = offer;
    checkPath(name);
    const needsMainFile = !entry && NO_DESCRIPTION.test(description);
    const before = this.#manifests.get(uri);
    let files = entry || before || needsMainFile ? await this.#filesOf(offer) : undefined;
    // Reading a manifest for the first time is not a change to the skill. Its version changes only once the manifest
    // differs.
    const isSame = before && isDeepStrictEqual(before.files, files);
    const version = files ? (isSame ? before.version : digestOf(JSON.stringify(files))) : '';
    if (files && !entry) this.#manifests.set(uri, { files, version });
    let wanted: ServerFiles | undefined;

    return {
      name,
      version: digestOf(JSON.stringify([entry?.frontmatter ?? description, version])),
      showsPolicy: files?.some(({ path }) => path === POLICY_FILE),
      preview: needsMainFile
        ? await this.#read(
            offer,
            files!.find(({ path }) => path === MAIN_FILE)!,
          )
        : (entry?.frontmatter ?? { name: unprefixed(name), description }),
      files: async () => {
        if (!files) this.#manifests.set(uri, { files: (files = await this.#filesOf(offer)), version });
        return (wanted ??= await this.#wantedAmong(offer, files));
      },
    };
  }

  async #wantedAmong(offer: Offer, files: RemoteFile[]): Promise<ServerFiles> {
    const isIgnored = await readIgnoreRules(this.#withholdsIgnored ? [] : files, (file) => this.#read(offer, file));
    return new Map(files.filter(({ path }) => !isIgnored(path)).map((file) => [file.path, this.#fileOf(offer, file)]));
  }

  #fileOf(offer: Offer, listed: RemoteFile): ServerFile {
    const { path, digest } = listed;
    const file: ServerFile = {
      ...listed,
      isKey: this.#keys.has(digest + path),
      read: async () => {
        const bytes = await this.#read(offer, listed);
        if ((file.isKey = isPrivateKey({ path, bytes }))) this.#keys.add(digest + path);
        return bytes;
      },
    };
    return file;
  }

  #filesOf(offer: Offer): Promise<RemoteFile[]> {
    return this.#connection.use((client) => filesOf(client, offer, this.#options));
  }

  async #read(offer: Offer, file: RemoteFile): Promise<Uint8Array> {
    // A main file is verified together with its listed header, so that header is part of the cache key.
    const key = JSON.stringify([file.digest, file.size, file.path === MAIN_FILE && offer.entry?.frontmatter]);
    const bytes =
      this.#contents.get(key) ??
      (await this.#connection.use((client) => readVerified(client, offer, file, this.#options)));
    this.#contents.set(key, bytes);
    return bytes;
  }

  close(): Promise<void> {
    return this.#connection.close();
  }
}
