import {
  isJSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
  type JSONRPCRequest,
  type ProtocolEra,
} from '@modelcontextprotocol/server';
import { MODERN_REVISION } from '../mcp/sdk-server.ts';

/** By lower-case name. */
export type HeaderValues = Record<string, string | string[] | undefined>;

/** These methods would change a shared server for all of its callers, or must be answered by the SDK's HTTP handler. */
const NOT_SHARED = new Set(['initialize', 'logging/setLevel', 'subscriptions/listen']);
const NAMED_BY: Record<string, string | undefined> = {
  'tools/call': 'name',
  'prompts/get': 'name',
  'resources/read': 'uri',
};

/**
 * Recognizes a single request whose headers are exactly what its protocol generation asks for. It refuses nothing: any
 * other request goes to the SDK's own handler, which serves or refuses it.
 */
export function ordinaryRequest(
  body: unknown,
  headers: HeaderValues,
): { request: JSONRPCRequest; era: ProtocolEra } | undefined {
  if (!isJSONRPCRequest(body) || NOT_SHARED.has(body.method)) return undefined;
  const version = headers['mcp-protocol-version'];
  const claimed = body.params?._meta?.[PROTOCOL_VERSION_META_KEY];
  if (claimed === undefined) {
    const { accept } = headers;
    const known = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version));
    const accepted = accept?.includes('application/json') && accept.includes('text/event-stream');
    return known && accepted ? { request: body, era: 'legacy' } : undefined;
  }
  const field = NAMED_BY[body.method];
  const agrees =
    claimed === MODERN_REVISION &&
    version === claimed &&
    headers['mcp-method'] === body.method &&
    (!field || headers['mcp-name'] === body.params?.[field]);
  return agrees ? { request: body, era: 'modern' } : undefined;
}
