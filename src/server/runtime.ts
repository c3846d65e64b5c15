import type { Implementation, RequestStateCodec, ServerEventBus, ServerNotifier } from '@modelcontextprotocol/server';
import type { Access } from './access/access.ts';
import type { Caller } from './access/policy.ts';
import type { ServedCatalog } from './catalog/served-catalog.ts';
import type { Features } from './mcp/features.ts';
import type { Activity } from './observe/activity.ts';

/** The state of one running server, which all of its transports share. */
export interface ServerRuntime {
  info: Implementation;
  instructions: () => string | undefined;
  /** What the handshake of a persistent connection waits for. It does not reject. */
  beforeHandshake: () => Promise<unknown>;
  catalog: ServedCatalog | undefined;
  /** The only way to a tool, prompt or resource. Replaced when the definitions change. */
  featuresFor: (caller: Caller) => Features;
  access: Access;
  activity: Activity;
  bus: ServerEventBus;
  notify: ServerNotifier;
  stateCodec: RequestStateCodec<string>;
  onError: (error: unknown) => void;
}
