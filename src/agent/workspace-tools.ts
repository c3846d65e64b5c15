import { toolList } from '../skills/agent-tools.ts';
import type { SkillView } from '../skills/api.ts';
import type { FunctionTool } from './llm/tool.ts';
import type { Workspace } from './workspace/workspace.ts';

/** A workspace's AI SDK tools, as a skill takes them. With a catalog, the model can also find and load other skills. */
export function workspaceTools(workspace: Workspace, catalog: SkillView | undefined): FunctionTool[] {
  const tools = toolList(catalog ? workspace.tools(catalog) : workspace.tools());
  return tools.map(({ name, description, inputSchema, execute }) => ({
    name,
    description,
    schema: inputSchema,
    func: (input, { signal }) => execute(input, { abortSignal: signal }),
  }));
}
