import type { Skill } from '../../catalog/skill.ts';
import { SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import type { RequestContext } from '../definitions.ts';
import { Call } from '../mcp/call.ts';
import { invalidParams } from '../mcp/failures.ts';
import { eachSkill } from './each-skill.ts';
import { listOf } from '../../skills/per-revision.ts';
import { lowerBound } from './lower-bound.ts';

export interface PageSize {
  skills: number;
  bytes: number;
}

/** The official client gives up after 64 pages. The rest are spare, for pages that fill up early. */
const PAGES_A_LIST = 40;
const LEAST_SKILLS_A_PAGE = 250;
/** Under the limit of a stdio message. */
const PAGE_BYTES = 8 * 1024 * 1024;

export interface PageRequest<Item> {
  cursor: string | undefined;
  /** Default: as much as lets a client with default limits list everything. */
  size?: PageSize;
  /** Listed before the first skill's items. */
  leading?: Item[];
}

/**
 * One page of a list that has some items for each skill. A cursor names a place by skill id and holds no state, so
 * it outlives a reload and any replica can take it.
 */
export async function pageOfSkills<Item>(
  catalog: SkillView,
  itemsOf: (view: SkillView, skill: Skill, pace: Pace) => Promise<Item[]>,
  { cursor, size, leading = [] }: PageRequest<Item>,
  context: RequestContext,
): Promise<{ items: Item[]; nextCursor?: string }> {
  const [skills, view] = [listOf(catalog), catalog.steady()];
  size ??= { skills: Math.max(LEAST_SKILLS_A_PAGE, Math.ceil(skills.length / PAGES_A_LIST)), bytes: PAGE_BYTES };
  const [fromId, fromItem] = cursor ? decodeCursor(cursor) : ['', 0];
  const first = lowerBound(skills, fromId);
  const pace = new Pace(context.signal);
  const items: Item[] = [];
  let bytes = 0;

  /** Returns the cursor of the first item that did not fit. */
  function take(id: string, group: Item[]): string | undefined {
    for (let at = id === fromId ? fromItem : 0; at < group.length; at++) {
      bytes += Buffer.byteLength(JSON.stringify(group[at]));
      if (bytes > size!.bytes && items.length > 0) return encodeCursor(id, at);
      items.push(group[at]);
    }
    return undefined;
  }

  let nextCursor = fromId === '' ? take('', leading) : undefined;
  if (nextCursor) return { items, nextCursor };
  const end = first + size.skills;
  for await (const each of eachSkill(skills.slice(first, end), (skill) => itemsOf(view, skill, pace), pace)) {
    const { id } = each.skill;
    if ('value' in each) nextCursor = take(id, each.value);
    else if (each.fault.code !== 'skill-not-found')
      Call.report(context, new SkillwayError('not-listed', `"${id}" is left out of a list. ${each.fault.message}`));
    if (nextCursor) return { items, nextCursor };
  }
  return { items, nextCursor: end < skills.length ? encodeCursor(skills[end].id, 0) : undefined };
}

const CURSOR_PREFIX = 'skills.1.';

export const isSkillCursor = (cursor: string): boolean => cursor.startsWith(CURSOR_PREFIX);

function encodeCursor(id: string, item: number): string {
  return `${CURSOR_PREFIX}${item}.${id}`;
}

function decodeCursor(cursor: string): [id: string, item: number] {
  const place = isSkillCursor(cursor) && /^(\d{1,9})\.([a-z\d/-]*)$/.exec(cursor.slice(CURSOR_PREFIX.length));
  if (!place) throw invalidParams('Invalid cursor. Start again without one.');
  return [place[2], Number(place[1])];
}
