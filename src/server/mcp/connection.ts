import type { Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Turns } from '../../pace.ts';
import type { ServerRuntime } from '../runtime.ts';
import { notificationOf, Subscriptions } from './changes.ts';
import { sdkServer } from './sdk-server.ts';

/** Serves one client on a persistent transport. Its first message decides the protocol generation. */
export function serveConnection(
  runtime: ServerRuntime,
  transport: Transport,
  onEnd: () => void,
): { close(): Promise<void> } {
  const connection = serveStdio(
    async ({ era }) => {
      await runtime.beforeHandshake();
      const subscriptions = new Subscriptions();
      const { server } = sdkServer(runtime, { remote: false, subscriptions, turns: new Turns() });
      // The SDK itself matches a 2026 client's notifications to what it listens for.
      server.onclose = runtime.bus.subscribe((event) => {
        if (era === 'modern' || subscriptions.wants(event))
          server.notification(notificationOf(event)).catch(runtime.onError);
      });
      return server;
    },
    { transport, onerror: runtime.onError },
  );
  const { onclose } = transport;
  transport.onclose = () => {
    onclose?.();
    onEnd();
  };
  return connection;
}
