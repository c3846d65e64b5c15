import type { Source } from '../catalog/source.ts';
import { httpUrl, labelOf, type RemoteOptions } from '../client/http.ts';
import { tokenFor } from '../client/tokens.ts';
import { SkillwayError } from '../errors.ts';
import type { GitOptions } from './git/index.ts';
import { DISCOVERY_FOLDER, indexUrlOf } from './web/discovery.ts';
import { get, getIndex } from './web/get.ts';

type Options = GitOptions & RemoteOptions;

interface Kind {
  /** Fails unless the URL is of this kind. */
  probe(url: URL, options: Options): Promise<unknown>;
  open(url: URL, options: Options): Promise<Source>;
}

const REFS_BYTES = 64 << 20;

const web: Kind = {
  async probe(url, options) {
    const { bytes } = await getIndex(indexUrlOf(url), options);
    // Many sites answer every path with a page.
    if (!/^\s*\{/.test(bytes.toString('utf8', 0, 100))) throw new SkillwayError('not-an-index', 'It is not JSON.');
  },
  open: async (url, options) => (await import('./web/index.ts')).webSource(url, options),
};

const mcp: Kind = {
  probe: async (url, options) => (await (await import('../client/connect.ts')).connectTo(url, options)).close(),
  open: async (url, options) => (await import('./mcp/index.ts')).mcpSource(url, options),
};

const git: Kind = {
  async probe(url, options) {
    const refs = new URL(`${labelOf(url).replace(/\/$/, '')}/info/refs?service=git-upload-pack`);
    const { bytes } = await get(refs, { ...options, maxBytes: REFS_BYTES });
    if (!bytes.subarray(0, 100).includes('# service=git-upload-pack'))
      throw new SkillwayError('not-git', 'It is not git.');
  },
  open: async (url, options) => (await import('./git/index.ts')).gitSource(labelOf(url), options),
};

/** The source at an HTTP URL. Where the path does not tell its kind, the server is asked. */
export async function httpSource(address: string, given: Options): Promise<Source> {
  const url = httpUrl(address);
  const options = { ...given, token: given.token ?? tokenFor(url) };
  if (/\/mcp\/?$/.test(url.pathname)) return mcp.open(url, options);
  if (url.pathname.endsWith('.json') || url.pathname.includes(DISCOVERY_FOLDER)) return web.open(url, options);

  let refusal: SkillwayError | undefined;
  for (const kind of [mcp, web, git]) {
    try {
      await kind.probe(url, options);
      return await kind.open(url, options);
    } catch (error) {
      if (!SkillwayError.is(error) || ['unreachable', 'timeout', 'bad-token', 'bad-setting'].includes(error.code))
        throw error;
      if (error.code === 'unauthorized') refusal ??= error;
    }
  }
  const hint = "An MCP server's URL often ends in /mcp. Write git+ before that of a private repository.";
  throw (
    refusal ??
    new SkillwayError('source-not-found', `${labelOf(url)} is no MCP server, web index or git repository.`, { hint })
  );
}
