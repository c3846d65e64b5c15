import {
  RESOURCES_DIRECTORY_READ_METHOD,
  SKILLS_GET_METHOD,
  SKILLS_LIST_METHOD,
} from '@modelcontextprotocol/server/ext/skills';
import { featureMethods } from '../mcp/handlers.ts';
import type { Visit } from './monitor.ts';

/** Any other method stays under the route's name, so that no caller can make new series of metrics. */
const METHODS = new Set<unknown>([
  ...featureMethods,
  SKILLS_LIST_METHOD,
  SKILLS_GET_METHOD,
  RESOURCES_DIRECTORY_READ_METHOD,
  'initialize',
  'server/discover',
  'ping',
  'logging/setLevel',
  'subscriptions/listen',
  'resources/subscribe',
  'resources/unsubscribe',
]);

/** Names a visit after its JSON-RPC message, which may have any shape. */
export function noteMessage(visit: Visit, message: unknown): void {
  const { method, params } = Object(message);
  if (!METHODS.has(method)) return;
  const target = params?.name ?? params?.uri;
  visit.operation = method;
  visit.target = typeof target === 'string' ? target : undefined;
}
