import { ProtocolErrorCode, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { formatBytes, limits } from '../../limits.ts';
import { notificationOf, Subscriptions } from './changes.ts';
import { NOT_JSON } from './failures.ts';
import { sdkServer, type Core } from './sdk-server.ts';

/** Serves one client on a lasting transport. Its first message decides the protocol generation. */
export function serveConnection(core: Core, transport: Transport, onEnd: () => void): { close(): Promise<void> } {
  const connection = serveStdio(
    ({ era }) => {
      const subscriptions = new Subscriptions();
      const server = sdkServer(core, { remote: false, subscriptions });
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

/** The client counts a message together with the rest of the pipe's chunk that ends it. */
const PIPE_CHUNK_BYTES = 64 * 1024;

/** Sends an error in place of an answer so long that the client would drop the connection. */
export class BoundedStdioTransport extends StdioServerTransport {
  constructor() {
    super();
    // The SDK adds listeners for each write that waits, and a client may have any number of requests open.
    process.stdout.setMaxListeners(0);
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!('result' in message)) return super.send(message);
    const refusal = refusalOf(message);
    if (!refusal) return super.send(message);
    return super.send({
      jsonrpc: '2.0',
      id: message.id,
      error: { code: ProtocolErrorCode.InternalError, message: refusal },
    });
  }
}

function refusalOf(message: JSONRPCMessage): string | undefined {
  try {
    const bytes = Buffer.byteLength(JSON.stringify(message));
    if (bytes <= limits.stdioMessageBytes - PIPE_CHUNK_BYTES) return undefined;
    return `The answer is ${formatBytes(bytes)}, and a stdio message must stay under ${formatBytes(limits.stdioMessageBytes)}. Serve over HTTP to read it.`;
  } catch {
    return NOT_JSON;
  }
}
