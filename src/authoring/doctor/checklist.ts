import type { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { digestOf } from '../../catalog/digest.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { skillUri } from '../../catalog/uri.ts';
import { connectTo } from '../../client/connect.ts';
import { httpUrl, labelOf, type RemoteOptions, TIMEOUT_MS } from '../../client/http.ts';
import { explain } from '../../errors.ts';
import { estimateTokens } from '../../format/estimate-tokens.ts';
import { formatCount } from '../../limits.ts';

export interface ChecklistItem {
  id: 'connect' | 'list' | 'manifest' | 'supporting-file' | 'tools' | 'context';
  /** A step is skipped when there is nothing to try it on. */
  status: 'passed' | 'failed' | 'skipped';
  detail: string;
}

export interface Checklist {
  url: string;
  ok: boolean;
  steps: ChecklistItem[];
}

/** Bounds on the search for a skill, and then for one that has a supporting file. */
const MOST_PAGES = 20;
const MOST_MANIFESTS = 25;
/** The tokens that a server may add to every request. */
const STANDING_COST = 5000;
const RESOURCE_TOOLS = ['list_resources', 'read_resource'];

const manifestSchema = z.object({
  files: z.array(z.object({ path: z.string(), size: z.number(), hash: z.string() })),
});
type ManifestFile = z.infer<typeof manifestSchema>['files'][number];
type Result = Omit<ChecklistItem, 'id'>;

const passed = (detail: string): Result => ({ status: 'passed', detail });
const skipped = (detail: string): Result => ({ status: 'skipped', detail });

/**
 * Tries a server the way that clients use it, reading as little as it can. Throws only on a malformed URL.
 *
 * @example
 * const { ok, steps } = await checkServer('http://127.0.0.1:3000/mcp');
 */
export async function checkServer(address: string | URL, options: RemoteOptions = {}): Promise<Checklist> {
  const url = httpUrl(address);
  const steps: ChecklistItem[] = [];
  const step = async (id: ChecklistItem['id'], work: () => Promise<Result>): Promise<void> => {
    const result = await work().catch((error: unknown): Result => {
      options.signal?.throwIfAborted();
      const detail = explain(error);
      return {
        status: 'failed',
        detail: (options.token ? detail.replaceAll(options.token, '…') : detail).slice(0, 500),
      };
    });
    steps.push({ id, ...result });
  };

  let probe: Probe | undefined;
  try {
    await step('connect', async () => (probe = new Probe(await connectTo(url, options), options)).greeting());
    if (probe) for (const [id, work] of probe.steps) await step(id, work);
  } finally {
    await probe?.close();
  }
  return { url: labelOf(url), ok: steps.every(({ status }) => status !== 'failed'), steps };
}

class Probe {
  readonly steps: [ChecklistItem['id'], () => Promise<Result>][] = [
    ['list', () => this.#list()],
    ['manifest', () => this.#manifest()],
    ['supporting-file', () => this.#supportingFile()],
    ['tools', () => this.#tools()],
    ['context', () => this.#context()],
  ];
  readonly #client: Client;
  readonly #waiting: { timeout: number; signal?: AbortSignal };
  #names: string[] = [];
  #hasManifests = false;
  #toolsText = '';

  constructor(client: Client, { timeout = TIMEOUT_MS, signal }: RemoteOptions) {
    this.#client = client;
    this.#waiting = { timeout, signal };
  }

  greeting(): Result {
    const { name = 'The server', version = '' } = this.#client.getServerVersion() ?? {};
    return passed(`${`${name} ${version}`.trim()} speaks MCP ${this.#client.getNegotiatedProtocolVersion()}.`);
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #list(): Promise<Result> {
    if (!this.#client.getServerCapabilities()?.resources) throw new Error('The server offers no resources.');
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES && this.#names.length === 0); pages++) {
      const page = await this.#client.request({ method: 'resources/list', params: { cursor } }, this.#waiting);
      this.#names = page.resources.flatMap(({ uri }) => /^skill:\/\/(.+)\/SKILL\.md$/.exec(uri)?.[1] ?? []);
      cursor = page.nextCursor;
    }
    if (this.#names.length === 0) throw new Error('No skill://<name>/SKILL.md resource is listed.');
    return passed(`Skills listed: ${this.#names.length}${cursor ? ', and more pages follow' : ''}.`);
  }

  async #manifest(): Promise<Result> {
    const [name] = this.#names;
    if (!name) return skipped('There is no skill to try.');
    const main = (await this.#filesOf(name)).find(({ path }) => path === MAIN_FILE);
    if (!main) throw new Error(`The manifest of ${name} does not list ${MAIN_FILE}.`);
    this.#hasManifests = true;
    await this.#verify(name, main);
    return passed(`The manifest of ${name} gives the true SHA-256 hash of ${MAIN_FILE}.`);
  }

  async #supportingFile(): Promise<Result> {
    if (!this.#hasManifests) return skipped('There is no manifest to go by.');
    const names = this.#names.slice(0, MOST_MANIFESTS);
    for (const name of names) {
      const files = (await this.#filesOf(name)).filter(({ path }) => path !== MAIN_FILE);
      const [smallest] = files.sort((a, b) => a.size - b.size);
      if (!smallest) continue;
      await this.#verify(name, smallest);
      return passed(`${skillUri(name, smallest.path)} matches its manifest.`);
    }
    return skipped(`No supporting file was found. Skills tried: ${names.length}.`);
  }

  async #tools(): Promise<Result> {
    const offersTools = this.#client.getServerCapabilities()?.tools;
    const { tools } = offersTools ? await this.#client.listTools(undefined, this.#waiting) : { tools: [] };
    this.#toolsText = JSON.stringify(
      tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    );
    const missing = RESOURCE_TOOLS.filter((wanted) => !tools.some(({ name }) => name === wanted));
    if (missing.length > 0) throw new Error(`A client that has only tools would lack ${missing.join(' and ')}.`);
    await this.#call('list_resources', {});
    if (this.#names.length > 0) await this.#call('read_resource', { uri: skillUri(this.#names[0], MAIN_FILE) });
    return passed(`${RESOURCE_TOOLS.join(' and ')} are there for clients that have only tools.`);
  }

  async #context(): Promise<Result> {
    if (!this.#toolsText) return skipped('The tools could not be listed.');
    const tokens = estimateTokens(this.#toolsText + (this.#client.getInstructions() ?? ''));
    const cost = `Tools and instructions cost about ${formatCount(tokens)} tokens`;
    if (tokens <= STANDING_COST) return passed(`${cost}.`);
    throw new Error(`${cost} before any skill is chosen; the limit is ${formatCount(STANDING_COST)}.`);
  }

  async #call(name: string, input: Record<string, unknown>): Promise<void> {
    const { isError, content } = await this.#client.callTool({ name, arguments: input }, this.#waiting);
    if (isError) throw new Error(`${name} failed: ${content.find((part) => part.type === 'text')?.text ?? ''}`);
  }

  async #filesOf(name: string): Promise<ManifestFile[]> {
    const text = (await this.#read(skillUri(name, '_manifest'))).toString();
    try {
      return manifestSchema.parse(JSON.parse(text)).files;
    } catch {
      throw new Error(`The manifest of ${name} is not JSON that lists each file's path, size and hash.`);
    }
  }

  async #verify(name: string, { path, size, hash }: ManifestFile): Promise<void> {
    const uri = skillUri(name, path);
    if (!/^sha256:[0-9a-f]{64}$/.test(hash)) throw new Error(`The manifest gives no SHA-256 hash for ${uri}.`);
    const bytes = await this.#read(uri);
    if (bytes.length === size && digestOf(bytes) === hash) return;
    const isConverted = digestOf(bytes.toString().replaceAll('\n', '\r\n')) === hash;
    throw new Error(`${uri} does not match its manifest${isConverted ? ': the server changed its line endings' : ''}.`);
  }

  async #read(uri: string): Promise<Buffer> {
    const { contents } = await this.#client.readResource({ uri }, this.#waiting).catch((error: unknown) => {
      throw new Error(`${uri} cannot be read: ${explain(error)}`);
    });
    const [content] = contents;
    if (!content) throw new Error(`${uri} has no content.`);
    return 'text' in content ? Buffer.from(content.text) : Buffer.from(content.blob, 'base64');
  }
}
