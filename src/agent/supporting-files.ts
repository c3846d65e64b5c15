import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { resolveSkillUri } from '../catalog/uri.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from '../skills/api.ts';
import { presentSkill, readResource } from '../skills/model-tools.ts';
import { pageOf } from '../skills/paging.ts';
import type { Preparation } from './agent-skill.ts';
import type { LLM } from './llm/llm.ts';
import { defineFunctionTool, type FunctionTool } from './llm/tool.ts';
import type { SkillContext } from './skill.ts';

/** Where a skill's files are. */
export interface Home {
  catalog: SkillView;
  id: string;
}

/** Files for people. They alone earn no tool, which a small model would refuse or stumble over. */
const FOR_PEOPLE = /^(evals?\/|(licen[cs]e|notice|changelog)(\.\w+)?$)/i;

/** A prompt that lists the skill's files, and the tool that reads them. Nothing when there is no use for either. */
export async function withSupportingFiles(
  { catalog, id }: Home,
  llm: LLM,
  { workspace, tools = [] }: SkillContext,
): Promise<Preparation | undefined> {
  if (!llm.converse) return undefined;
  const paths = await catalog.paths(id);
  if (!workspace && paths.every((path) => path === MAIN_FILE || FOR_PEOPLE.test(path))) return undefined;

  // A workspace brings a tool of this name, for the skills that the model loads.
  const readOthers = workspace && tools.find((tool): tool is FunctionTool => tool.name === readResource.name);
  const read = defineFunctionTool({
    name: readResource.name,
    description: readResource.description,
    schema: readResource.inputSchema,
    // A running skill reads its own files even if it is manual-only, and names them as its text does.
    async func({ uri, offset }, context) {
      const found = resolveSkillUri(uri, catalog);
      if (!uri.includes('://') || found?.skill.id === id)
        return pageOf(await catalog.read(id, found?.path ?? uri.replace(/^\.\//, '')), offset);
      if (readOthers) return readOthers.func({ uri, offset }, context);
      throw new SkillwayError('file-not-found', `Only files under skill://${id}/ can be read.`);
    },
  });
  const folderOf = workspace && ((skill: Skill) => workspace.folderOf(skill, catalog));
  const content = await presentSkill(id, { skills: catalog, remote: !workspace, folderOf });
  const others = tools.filter((tool) => tool !== readOthers);
  const notice = workspace ? `${PATHS_NOTICE}\n` : others.length === 0 ? `${NO_COMMANDS_NOTICE}\n` : '';
  return { system: `Answer by following this skill.\n${notice}${content}`, tools: [read, ...others] };
}

const PATHS_NOTICE =
  'Do the work yourself with run_command. The paths that a skill names are relative to its folder, given below.';

export const NO_COMMANDS_NOTICE =
  'You cannot run scripts or commands here. Where the skill needs one, give the user the command, and never make up ' +
  'its result.';
