import {
  isInputRequiredResult,
  McpServer,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Implementation,
  type RequestStateCodec,
  type ServerContext,
  type ServerEventBus,
  type ServerNotifier,
} from '@modelcontextprotocol/server';
import type { Turns } from '../../pace.ts';
import type { Access } from '../access/access.ts';
import { subjectOf } from '../access/identity.ts';
import type { Caller } from '../access/policy.ts';
import type { ServedCatalog } from '../catalog/served-catalog.ts';
import { serveSkillsExtension } from '../catalog/skills-extension.ts';
import type { Awaitable, ToolDefinition } from '../definitions.ts';
import type { Activity } from '../observe/activity.ts';
import { Call, type Channel } from './call.ts';
import type { Subscriptions } from './changes.ts';
import { answer, offerMethods } from './handlers.ts';
import type { Offer } from './offer.ts';

export const MODERN_REVISION = '2026-07-28';

/** What every connection of one server shares. */
export interface Core {
  info: Implementation;
  instructions: () => string | undefined;
  /** What the handshake of a lasting connection waits for. It does not reject. */
  beforeHandshake: () => Promise<unknown>;
  catalog: ServedCatalog | undefined;
  /** The only way to a tool, prompt or resource. Replaced when the definitions change. */
  offerTo: (caller: Caller) => Offer;
  access: Access;
  activity: Activity;
  bus: ServerEventBus;
  notify: ServerNotifier;
  stateCodec: RequestStateCodec<string>;
  onError: (error: unknown) => void;
}

export interface Link extends Pick<Channel, 'remote' | 'allowReplay' | 'siteOf'> {
  subscriptions: Subscriptions;
  /** For a server that is bound to the 2026 revision by its transport. */
  modern?: boolean;
  /** The tool whose `Mcp-Param-*` headers the SDK's HTTP handler should check against the body. */
  checkedTool?: ToolDefinition;
  /** For a caller that can send many requests at once, which then start one by one. */
  turns?: Turns;
}

/** An SDK server that answers from `core`. Building one costs the same however much is offered. */
export function sdkServer(core: Core, link: Link): McpServer {
  const { remote, allowReplay, siteOf, subscriptions, modern, checkedTool, turns } = link;
  const mcp = new McpServer(core.info, {
    instructions: core.instructions(),
    requestState: { verify: (state, context) => core.stateCodec.verify(state, context) },
    supportedProtocolVersions: modern ? [MODERN_REVISION] : SUPPORTED_PROTOCOL_VERSIONS,
  });
  const { server } = mcp;
  // Only its schema is used: the handlers below replace the SDK's.
  if (checkedTool)
    mcp.registerTool(checkedTool.name, { inputSchema: checkedTool.inputSchema }, () => ({ content: [] }));
  server.registerCapabilities({
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
  });
  const channel: Channel = {
    remote,
    allowReplay,
    siteOf,
    notify: core.notify,
    onError: core.onError,
    callTool: (name, input, call) => core.offerTo(call).callTool(name, input, call),
    clientCapabilities: remote ? undefined : () => server.getClientCapabilities(),
  };

  function callOf(context: ServerContext): Awaitable<Call> {
    const call = new Call(context, channel);
    return turns?.take()?.then(() => (call.signal.throwIfAborted(), call)) ?? call;
  }

  for (const method of offerMethods) {
    server.setRequestHandler(method, async ({ params }, context) => {
      const call = await callOf(context);
      const result = await answer(method, params, { offer: core.offerTo(call), call, server });
      if (!isInputRequiredResult(result) || result.requestState === undefined) return result;
      return { ...result, requestState: await core.stateCodec.mint(result.requestState, context) };
    });
  }
  server.setRequestHandler('resources/subscribe', ({ params }, { http }) => {
    subscriptions.add(params.uri, subjectOf(http?.authInfo));
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params }, { http }) => {
    subscriptions.remove(params.uri, subjectOf(http?.authInfo));
    return {};
  });
  if (core.catalog) serveSkillsExtension(server, core.catalog, callOf);
  return mcp;
}
