import { App, type AppOptions, FrontMcp, type ServerMetadata } from 'skillway/framework';
import { connect, type ConnectOptions } from 'skillway/testing';
import { onTestFinished } from 'vitest';

/** A server class with one app, whose log is off. */
export function serverOf(members: Omit<AppOptions, 'name'>, options: Partial<ServerMetadata> = {}) {
  @App({ name: 'garden', ...members })
  class Garden {}

  @FrontMcp({ info: { name: 'allotment', version: '1.0.0' }, apps: [Garden], logging: { level: 'off' }, ...options })
  class Allotment {}
  return Allotment;
}

/** A client of such a server. Both are closed when the running test ends. */
export async function start(
  members: Omit<AppOptions, 'name'>,
  options?: Partial<ServerMetadata>,
  how?: ConnectOptions,
) {
  const client = await connect(serverOf(members, options), how);
  onTestFinished(() => client.close());
  return client;
}
