import { Client, InMemoryTransport, type ClientOptions } from '@modelcontextprotocol/client';
import type { SkillServer } from '../server/api.ts';

export interface ConnectOptions extends Omit<ClientOptions, 'versionNegotiation'> {
  /** `legacy` opens with the 2025 handshake. Default: `modern`, the 2026 revision. */
  era?: 'legacy' | 'modern';
}

/** An official MCP client, connected in memory. Closing it leaves the server open; closing the server closes it. */
export async function connect(
  server: SkillServer,
  { era = 'modern', ...options }: ConnectOptions = {},
): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const client = new Client(
    { name: 'skillway-testing', version: '1.0.0' },
    { ...options, versionNegotiation: { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' } },
  );
  await client.connect(near);
  return client;
}
