import { tmpdir } from 'node:os';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connectTo } from '../../client/connect.ts';
import { COPY_MARK } from '../../client/copy-mark.ts';
import { explain, SkillwayError } from '../../errors.ts';
import type { LocalServer, RemoteServer } from '../../hosts/index.ts';
import { version } from '../../version.ts';

export interface Handshake {
  tools: string[];
}

/** Long enough for a first clone or a first index. */
const LONGEST_START_MS = 120_000;
const STDERR_KEPT = 2000;

/** Undefined if the URL is not an MCP server with `search_skills`. */
export async function greetRemote(server: RemoteServer, signal?: AbortSignal): Promise<Handshake | undefined> {
  const token = server.tokenVariable && process.env[server.tokenVariable];
  const client = await connectTo(server.url, { token, signal }).catch((error: unknown) => {
    if (!SkillwayError.is(error, 'not-mcp')) throw error;
  });
  try {
    return client ? await trySearch(client, signal) : undefined;
  } finally {
    await client?.close();
  }
}

/**
 * Starts the server as the strictest host would: in another folder, and with few variables besides those that are
 * passed on.
 */
export async function greetLocal({ command, args, variables }: LocalServer, signal?: AbortSignal): Promise<Handshake> {
  const passed = Object.fromEntries(variables.map((name) => [name, process.env[name] ?? '']));
  // A server that is about to be stopped should fetch no model.
  const env = { ...passed, SKILLWAY_USAGE: 'off', SKILLWAY_EMBEDDINGS: 'off' };
  const transport = new StdioClientTransport({ command, args, env, cwd: tmpdir(), stderr: 'pipe' });
  let complaints = '';
  transport.stderr?.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-STDERR_KEPT)));
  const client = new Client({ name: 'skillway', version });
  try {
    await client.connect(transport, { signal });
    const handshake = await trySearch(client, signal);
    if (!handshake) throw new Error('It has no search_skills tool.');
    return handshake;
  } catch (error) {
    await client.close();
    signal?.throwIfAborted();
    const reason = /^error: (.*)/ms.exec(complaints)?.[1].trim() ?? explain(error);
    throw new SkillwayError('handshake-failed', `The server did not start, so nothing was written. ${reason}`, {
      hint: 'If it needs a variable, pass that on with --env NAME.',
    });
  } finally {
    await client.close();
  }
}

async function trySearch(client: Client, signal?: AbortSignal): Promise<Handshake | undefined> {
  if (!client.getServerCapabilities()?.tools) return undefined;
  const waiting = { signal, timeout: LONGEST_START_MS };
  const tools = (await client.listTools(undefined, waiting)).tools.map(({ name }) => name);
  if (!tools.includes('search_skills')) return undefined;
  // Tools are listed before the sources have been read; only a search shows that they can be.
  const trial = { name: 'search_skills', arguments: { query: 'help' }, _meta: { [COPY_MARK]: true } };
  const { isError, content } = await client.callTool(trial, waiting);
  if (!isError) return { tools };
  const reason = content.find((part) => part.type === 'text')?.text ?? '';
  throw new SkillwayError('handshake-failed', `search_skills failed: ${reason.slice(0, 500)}`);
}
