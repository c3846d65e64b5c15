import {
  isInputRequiredResult,
  McpServer,
  SUPPORTED_PROTOCOL_VERSIONS,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Turns } from '../../pace.ts';
import { subjectOf } from '../access/identity.ts';
import { serveSkillsExtension } from '../catalog/skills-extension.ts';
import type { Awaitable, ToolDefinition } from '../definitions.ts';
import type { ServerRuntime } from '../runtime.ts';
import { Call, type CallServices } from './call.ts';
import type { Subscriptions } from './changes.ts';
import { handleRequest, featureMethods } from './handlers.ts';

export const MODERN_REVISION = '2026-07-28';

interface SdkServerOptions extends Pick<CallServices, 'remote' | 'exchangeOf'> {
  subscriptions: Subscriptions;
  /** For a server that is bound to the 2026 revision by its transport. */
  modern?: boolean;
  /** The tool whose `Mcp-Param-*` headers the SDK's HTTP handler should check against the body. */
  checkedTool?: ToolDefinition;
  /** For a caller that can send many requests at once, which then start one by one. */
  turns?: Turns;
}

/** An SDK server that answers from `runtime`. Building one costs the same however much is offered. */
export function sdkServer(runtime: ServerRuntime, options: SdkServerOptions): McpServer {
  const { remote, exchangeOf, subscriptions, modern, checkedTool, turns } = options;
  const mcp = new McpServer(runtime.info, {
    instructions: runtime.instructions(),
    requestState: { verify: (state, context) => runtime.stateCodec.verify(state, context) },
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
  const services: CallServices = {
    remote,
    exchangeOf,
    notify: runtime.notify,
    onError: runtime.onError,
    callTool: (name, input, call) => runtime.featuresFor(call).callTool(name, input, call),
    clientCapabilities: remote ? undefined : () => server.getClientCapabilities(),
  };

  function callOf(context: ServerContext): Awaitable<Call> {
    const exchange = exchangeOf?.(context.mcpReq.id);
    if (exchange) exchange.isAccepted = true;
    const call = new Call(context, services);
    return turns?.take()?.then(() => (call.signal.throwIfAborted(), call)) ?? call;
  }

  for (const method of featureMethods) {
    server.setRequestHandler(method, async ({ params }, context) => {
      const call = await callOf(context);
      const result = await handleRequest(method, params, runtime.featuresFor(call), call, server);
      if (!isInputRequiredResult(result) || result.requestState === undefined) return result;
      return { ...result, requestState: await runtime.stateCodec.mint(result.requestState, context) };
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
  if (runtime.catalog) serveSkillsExtension(server, runtime.catalog, callOf);
  return mcp;
}
