import { Client, InMemoryTransport, type ClientOptions } from '@modelcontextprotocol/client';
import type { Class } from '../framework/declaration.ts';
import type { BuildOptions } from '../framework/serve.ts';
import type { SkillServer } from '../server/api.ts';

export interface ConnectOptions extends Omit<ClientOptions, 'versionNegotiation'> {
  /** `legacy` opens with the 2025 handshake. Default: `modern`, the 2026 revision. */
  era?: 'legacy' | 'modern';
  /** For a `@FrontMcp` class: what `serve` would take, such as folders of `skills`. */
  server?: BuildOptions;
}

/**
 * An official MCP client, connected in memory. A server that you made stays open when the client closes. A
 * `@FrontMcp` class is started for this client alone, and closes with it.
 *
 * @example
 * const client = await connect(createServer({ skills: './skills' }));
 * const result = await client.callTool({ name: 'search_skills', arguments: { query: 'slow query' } });
 */
export async function connect(
  target: SkillServer | Class,
  { server: build, ...options }: ConnectOptions = {},
): Promise<Client> {
  if (typeof target !== 'function') return connectTo(target, options);
  const server = await (await import('../framework/serve.ts')).openServer(target, build);
  try {
    const client = await connectTo(server, options);
    const close = client.close.bind(client);
    return Object.assign(client, { close: () => close().finally(() => server.close()) });
  } catch (error) {
    await server.close();
    throw error;
  }
}

async function connectTo(server: SkillServer, { era = 'modern', ...options }: ConnectOptions): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const client = new Client(
    { name: 'skillway-testing', version: '1.0.0' },
    { ...options, versionNegotiation: { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' } },
  );
  await client.connect(near);
  return client;
}
