import {
  isInputRequiredResult,
  type HandlerResultTypeMap,
  type RequestTypeMap,
  type Server,
} from '@modelcontextprotocol/server';
import type { Awaitable } from '../definitions.ts';
import type { Call } from './call.ts';
import { invalidParams, protocolFailure } from './failures.ts';
import type { Features } from './features.ts';
import { describePrompt, runPrompt } from './prompts.ts';
import { describeTool, jsonSchemasOf, runTool, unknownTool } from './tools.ts';

export type FeatureMethod =
  | 'tools/list'
  | 'tools/call'
  | 'prompts/list'
  | 'prompts/get'
  | 'resources/list'
  | 'resources/templates/list'
  | 'resources/read'
  | 'completion/complete';

type Handler<Method extends FeatureMethod> = (
  params: RequestTypeMap[Method]['params'],
  features: Features,
  call: Call,
  server: Server,
) => Awaitable<HandlerResultTypeMap[Method]>;

/** The methods for tools, prompts and resources. */
const handlers: { [Method in FeatureMethod]: Handler<Method> } = {
  'tools/list': async (_, features, call) => ({
    tools: await Promise.all(features.listedTools.map((tool) => describeTool(tool, call))),
  }),
  async 'tools/call'({ name, arguments: input }, features, call, server) {
    const tool = features.tools.get(name);
    if (!tool) throw invalidParams(unknownTool(name));
    const result = await runTool(tool, input, call);
    if (isInputRequiredResult(result)) return result;
    return server.projectCallToolResult(result, tool.outputSchema && jsonSchemasOf(tool).outputSchema);
  },
  'prompts/list': (_, features) => ({ prompts: Array.from(features.prompts.values(), describePrompt) }),
  'prompts/get': ({ name, arguments: args = {} }, features, call) => runPrompt(features.prompt(name), args, call),
  'resources/list': (params, features, call) => features.listResources(params?.cursor, call),
  'resources/templates/list': (_, features) => ({ resourceTemplates: features.templates() }),
  'resources/read': ({ uri }, features, call) => features.readResource(uri, call),
  'completion/complete': (params, features, call) => features.complete(params, call),
};

export const featureMethods = Object.keys(handlers) as FeatureMethod[];

export async function handleRequest<Method extends FeatureMethod>(
  method: Method,
  params: RequestTypeMap[Method]['params'],
  features: Features,
  call: Call,
  server: Server,
): Promise<HandlerResultTypeMap[Method]> {
  try {
    return await handlers[method](params, features, call, server);
  } catch (error) {
    throw protocolFailure(error, call);
  }
}
