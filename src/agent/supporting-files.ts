import { folderNameOf } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { skillUri } from '../catalog/uri.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from '../skills/api.ts';
import { followUri } from '../skills/links.ts';
import { readResource } from '../skills/model-tools.ts';
import { fileResult } from '../skills/pictures.ts';
import { fillPlaceholders } from '../skills/placeholders.ts';
import { presentSkill } from '../skills/present-skill.ts';
import type { Preparation } from './agent-skill.ts';
import type { LLM } from './llm/llm.ts';
import { defineFunctionTool, type FunctionTool } from './llm/tool.ts';
import type { SkillContext } from './skill.ts';

/** Where a skill's files are. */
export interface SkillLocation {
  catalog: SkillView;
  id: string;
}

/**
 * Files that are meant for people. If a skill has only these, it gets no read tool, which could confuse a small model.
 */
const FOR_PEOPLE = /^(evals?\/|(licen[cs]e|notice|changelog)(\.\w+)?$)/i;

/** A prompt that lists the skill's files, and the tool that reads them. Nothing when there is no use for either. */
export async function withSupportingFiles(
  { catalog, id }: SkillLocation,
  llm: LLM,
  { workspace, tools = [], query, arguments: given }: SkillContext,
): Promise<Preparation | undefined> {
  if (!llm.converse) return undefined;
  const hasFiles = (await catalog.paths(id)).some((path) => path !== MAIN_FILE && !FOR_PEOPLE.test(path));
  const { body } = await catalog.load(id);
  if (!workspace && !hasFiles && !body.includes('](../')) return undefined;
  const isLinked = (skill: Skill): boolean => !skill.manualOnly && body.includes(`../${folderNameOf(skill)}`);

  // A workspace brings a tool of this name, for the skills that the model loads.
  const readOthers = workspace && tools.find((tool): tool is FunctionTool => tool.name === readResource.name);
  const read = defineFunctionTool({
    name: readResource.name,
    description: readResource.description,
    schema: readResource.inputSchema,
    // A running skill reads its own files even if it is manual-only, and those of skills that it links to.
    async func({ uri, offset }, context) {
      const own = `${skillUri(id)}/`;
      const link = uri.includes('://') ? uri : own + uri.replace(/%(?![\da-f]{2})/gi, '%25');
      const found = link.startsWith(own) ? await followUri(catalog, link) : undefined;
      if (found && (found.skill.id === id || isLinked(found.skill)))
        return fileResult(await catalog.read(found.skill.id, found.file), offset);
      if (readOthers) return readOthers.func({ uri, offset }, context);
      throw new SkillwayError('file-not-found', `Only files under skill://${id}/ can be read.`);
    },
  });
  const folderOf = workspace && ((skill: Skill) => workspace.folderOf(skill, catalog));
  const content = await presentSkill(
    id,
    { skills: catalog, remote: !workspace, folderOf },
    { arguments: given, request: query },
  );
  const others = tools.filter((tool) => tool !== readOthers);
  const notice = workspace ? `${PATHS_NOTICE}\n` : others.length === 0 ? `${NO_COMMANDS_NOTICE}\n` : '';
  return { system: `Answer by following this skill.\n${notice}${content}`, tools: [read, ...others] };
}

/** The system prompt of a skill that has no files to read. */
export function filledInstructions(
  skill: Parameters<typeof fillPlaceholders>[0],
  { query, arguments: given }: SkillContext,
): string {
  const { text, notes } = fillPlaceholders(skill, { arguments: given, request: query });
  return [text.trim(), ...notes].join('\n\n');
}

const PATHS_NOTICE =
  'Do the work yourself with run_command. The paths that a skill names are relative to its folder, given below.';

export const NO_COMMANDS_NOTICE =
  'You cannot run scripts or commands here. Where the skill needs one, give the user the command, and never make up ' +
  'its result.';
