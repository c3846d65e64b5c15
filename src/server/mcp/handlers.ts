import {
  isInputRequiredResult,
  type HandlerResultTypeMap,
  type RequestTypeMap,
  type Server,
} from '@modelcontextprotocol/server';
import type { Awaitable } from '../definitions.ts';
import type { Call } from './call.ts';
import { invalidParams, protocolFailure } from './failures.ts';
import type { Offer } from './offer.ts';
import { describePrompt, runPrompt } from './prompts.ts';
import { describeTool, jsonSchemasOf, runTool, unknownTool } from './tools.ts';

export type OfferMethod =
  | 'tools/list'
  | 'tools/call'
  | 'prompts/list'
  | 'prompts/get'
  | 'resources/list'
  | 'resources/templates/list'
  | 'resources/read'
  | 'completion/complete';

interface Scene {
  offer: Offer;
  call: Call;
  server: Server;
}

type Handler<Method extends OfferMethod> = (
  params: RequestTypeMap[Method]['params'],
  scene: Scene,
) => Awaitable<HandlerResultTypeMap[Method]>;

/** The core methods, answered from an offer. */
const handlers: { [Method in OfferMethod]: Handler<Method> } = {
  'tools/list': async (_, { offer, call }) => ({
    tools: await Promise.all(offer.listedTools.map((tool) => describeTool(tool, call))),
  }),
  async 'tools/call'({ name, arguments: input }, { offer, call, server }) {
    const tool = offer.tools.get(name);
    if (!tool) throw invalidParams(unknownTool(name));
    const result = await runTool(tool, input, call);
    if (isInputRequiredResult(result)) return result;
    return server.projectCallToolResult(result, tool.outputSchema && jsonSchemasOf(tool).outputSchema);
  },
  'prompts/list': (_, { offer }) => ({ prompts: Array.from(offer.prompts.values(), describePrompt) }),
  'prompts/get': ({ name, arguments: args = {} }, { offer, call }) => runPrompt(offer.prompt(name), args, call),
  'resources/list': (params, { offer, call }) => offer.listResources(params?.cursor, call),
  'resources/templates/list': (_, { offer }) => ({ resourceTemplates: offer.templates() }),
  'resources/read': ({ uri }, { offer, call }) => offer.readResource(uri, call),
  'completion/complete': (params, { offer, call }) => offer.complete(params, call),
};

export const offerMethods = Object.keys(handlers) as OfferMethod[];

export async function answer<Method extends OfferMethod>(
  method: Method,
  params: RequestTypeMap[Method]['params'],
  scene: Scene,
): Promise<HandlerResultTypeMap[Method]> {
  try {
    return await handlers[method](params, scene);
  } catch (error) {
    throw protocolFailure(error, scene.call);
  }
}
