import { posix } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { sift } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { listOf, perRevision } from '../../skills/per-revision.ts';
import { sourceNamesIn } from '../../survey/source-names.ts';

/** More than the two lines that a row has room for. */
const DESCRIPTION_LENGTH = 300;
/** A menu with more is of no use. The largest folders are kept. */
const MOST_FOLDERS = 500;

export type SkillRow = Pick<Skill, 'id' | 'description' | 'manualOnly'>;

export interface ListFilter {
  source?: string;
  /** A POSIX path in the source. */
  folder?: string;
}

export interface SkillPage {
  skills: SkillRow[];
}

export interface Group {
  name: string;
  count: number;
}

/** What a list can be narrowed to. */
export interface SkillGroups {
  /** How many skills pass the filter. */
  total: number;
  sources: Group[];
  /** Of the chosen source: the folders at its top, and those in each folder down to the chosen one. */
  folders: Group[];
}

export function rowOf({ id, description, manualOnly }: Skill): SkillRow {
  return { id, description: description.slice(0, DESCRIPTION_LENGTH), manualOnly };
}

/** A row shows an id's last part first, so namesakes stand together, whatever their prefixes. */
const inListOrder = perRevision((view) =>
  listOf(view)
    .map((skill) => ({ skill, shown: skill.id.slice(skill.id.indexOf('/') + 1) }))
    .sort((a, b) => (a.shown < b.shown ? -1 : a.shown > b.shown ? 1 : a.skill.id.length - b.skill.id.length))
    .map(({ skill }) => skill),
);

export async function filtered(view: SkillView, { source, folder }: ListFilter): Promise<readonly Skill[]> {
  if (!source && !folder) return inListOrder(view);
  const sourceOf = sourceNamesIn(view);
  return sift(
    inListOrder(view),
    (skill) => (!source || sourceOf(skill) === source) && (!folder || skill.location.startsWith(`${folder}/`)),
  );
}

export async function skillGroupsOf(view: SkillView, { source, folder = '' }: ListFilter): Promise<SkillGroups> {
  const sourceOf = sourceNamesIn(view);
  const [sources, folders] = [new Map<string, number>(), new Map<string, number>()];
  const count = (groups: Map<string, number>, name: string) => groups.set(name, (groups.get(name) ?? 0) + 1);
  const chosen = await sift(listOf(view), (skill) => {
    count(sources, sourceOf(skill));
    if (source && sourceOf(skill) !== source) return false;
    // A skill's own folder is not offered as a group.
    for (const { index } of posix.dirname(skill.location).matchAll(/\//g)) {
      const name = skill.location.slice(0, index);
      count(folders, name);
      if (!`${folder}/`.startsWith(`${name}/`)) break;
    }
    return !folder || skill.location.startsWith(`${folder}/`);
  });
  const listed = (groups: Iterable<[string, number]>): Group[] =>
    Array.from(groups, ([name, count]) => ({ name, count })).sort((a, b) => (a.name < b.name ? -1 : 1));
  const largest = [...folders].sort((a, b) => b[1] - a[1]).slice(0, MOST_FOLDERS);
  return { total: chosen.length, sources: listed(sources), folders: listed(largest) };
}
