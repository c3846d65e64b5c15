import type { Skill } from '../../catalog/skill.ts';
import type { ToolCall } from '../../skills/model-tools.ts';
import { cachedFolderOf } from '../../skills/skill-folder.ts';
import { DISCOVERY_FOLDER } from '../../sources/web/discovery.ts';
import type { RequestContext } from '../definitions.ts';
import { Call } from '../mcp/call.ts';
import { webNameOf } from '../web/names.ts';
import type { ServedCatalog } from './served-catalog.ts';

/** A request's caller as one who loads skills. A local one gets a folder, and a remote one the archive's address. */
export async function readerOf(catalog: ServedCatalog, context: RequestContext): Promise<ToolCall> {
  const { cache, usage } = catalog;
  const [skills, onTheWeb] = [await catalog.view(context), await catalog.view(context, 'http')];
  const site = Call.exchangeOf(context)?.site;

  function howToFetch(skill: Skill): string | undefined {
    if (!site || onTheWeb.get(skill.id)?.id !== skill.id) return undefined;
    const url = `${site}${DISCOVERY_FOLDER}/${webNameOf(skill)}.tar.gz`;
    return (
      "The skill's files are not on your machine. To run its scripts, unpack its archive in an empty folder, which is " +
      `then the skill's folder:\ncurl -fsS '${url}' | tar -xz\nIf the server asks for sign-in, add the user's token ` +
      'for it as "Authorization: Bearer", or ask the user to run "skillway connect --local".'
    );
  }
  const folderOf = cache ? (skill: Skill) => cachedFolderOf(skill, skills, cache) : undefined;
  return { skills, remote: context.remote, usage, folderOf, howToFetch };
}
