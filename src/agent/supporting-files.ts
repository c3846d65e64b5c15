import { MAIN_FILE } from '../catalog/source.ts';
import { resolveSkillUri } from '../catalog/uri.ts';
import { SkillwayError } from '../errors.ts';
import type { SkillView } from '../skills/api.ts';
import { presentSkill, readResource } from '../skills/model-tools.ts';
import { pageOf } from '../skills/paging.ts';
import type { Preparation } from './agent-skill.ts';
import type { LLM } from './llm/llm.ts';
import { defineFunctionTool } from './llm/tool.ts';

/** Where a skill's files are. */
export interface Home {
  catalog: SkillView;
  id: string;
}

/** Files for people. They alone earn no tool, which a small model would refuse or stumble over. */
const FOR_PEOPLE = /^(evals?\/|(licen[cs]e|notice|changelog)(\.\w+)?$)/i;

/** A prompt that lists the skill's files, and the tool that reads them. Nothing when there is no use for either. */
export async function withSupportingFiles({ catalog, id }: Home, llm: LLM): Promise<Preparation | undefined> {
  if (!llm.converse) return undefined;
  const paths = await catalog.paths(id);
  if (paths.every((path) => path === MAIN_FILE || FOR_PEOPLE.test(path))) return undefined;

  const read = defineFunctionTool({
    name: readResource.name,
    description: readResource.description,
    schema: readResource.inputSchema,
    // A running skill reads its own files only, even one that is manual-only, and names them as its text does.
    async func({ uri, offset }) {
      const found = resolveSkillUri(uri, catalog);
      if (uri.includes('://') && found?.skill.id !== id) {
        throw new SkillwayError('file-not-found', `Only files under skill://${id}/ can be read.`);
      }
      return pageOf(await catalog.read(id, found?.path ?? uri.replace(/^\.\//, '')), offset);
    },
  });
  const content = await presentSkill(id, { skills: catalog, remote: true });
  return { system: `Answer by following this skill.\n${content}`, tools: [read] };
}
