import type { Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Turns } from '../../pace.ts';
import { notificationOf, Subscriptions } from './changes.ts';
import { sdkServer, type Core } from './sdk-server.ts';

/** Serves one client on a lasting transport. Its first message decides the protocol generation. */
export function serveConnection(core: Core, transport: Transport, onEnd: () => void): { close(): Promise<void> } {
  const connection = serveStdio(
    async ({ era }) => {
      await core.beforeHandshake();
      const subscriptions = new Subscriptions();
      const { server } = sdkServer(core, { remote: false, subscriptions, turns: new Turns() });
      // The SDK itself matches a 2026 client's notifications to what it listens for.
      server.onclose = core.bus.subscribe((event) => {
        if (era === 'modern' || subscriptions.wants(event))
          server.notification(notificationOf(event)).catch(core.onError);
      });
      return server;
    },
    { transport, onerror: core.onError },
  );
  const { onclose } = transport;
  transport.onclose = () => {
    onclose?.();
    onEnd();
  };
  return connection;
}
