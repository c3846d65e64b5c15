import { sortedByPath } from '../../catalog/layout.ts';
import { type Evidence, type Host, isInUse } from '../../hosts/index.ts';
import type { FoundSkill } from './found-skill.ts';
import { fitListing } from './listing.ts';
import { absent, judge, outOfReach, type State, states, type HostVerdict, weakest } from './verdict.ts';

export interface SkillReport extends HostVerdict {
  /** What this host calls the skill. */
  name: string;
  path: string;
  /** An estimate of its cost in every request. */
  tokens: number;
}

export interface HostReport {
  id: string;
  name: string;
  /** The version on which the facts were seen. */
  version?: string;
  /** Whether the host seems to be used on this machine or in this project. */
  inUse: boolean;
  /** How its way of listing skills is known. */
  evidence: Evidence;
  /** What to change in the host to have more shown. */
  setting?: string;
  counts: Record<State, number>;
  tokens: number;
  /** How many of them `move --library` would save, if the report was told which skills would move. */
  tokensSavedByMove?: number;
  skills: SkillReport[];
}

export interface Shelves {
  /** The skills of each folder that the host reads, in its order. */
  own: FoundSkill[][];
  /** Skills to judge too, each with the location that it would have if it were installed. */
  trial: FoundSkill[];
  /** Every skill that was found, wherever it is. */
  all: FoundSkill[];
}

interface Row {
  skill: FoundSkill;
  report: SkillReport;
}

export function reportOn(host: Host, shelves: Shelves): HostReport {
  const rows = judgeAll(host, shelves);
  applyBudget(host, rows);
  const skills = rows.map(({ report }) => report);
  const counts = states.map((state) => [state, skills.filter((skill) => skill.state === state).length]);
  return {
    id: host.id,
    name: host.name,
    version: host.version,
    inUse: isInUse(host),
    evidence: host.listing.evidence,
    setting: host.listing.value.setting,
    counts: Object.fromEntries(counts),
    tokens: skills.reduce((sum, { tokens }) => sum + tokens, 0),
    skills,
  };
}

function judgeAll(host: Host, { own, trial, all }: Shelves): Row[] {
  const rows = new Map<string, Row>();
  const names = new Set<string>();
  const nameOf = (skill: FoundSkill): string => skill[host.namedBy.value];
  const add = (skill: FoundSkill, { state, reason, code, evidence }: HostVerdict): void => {
    const report = { name: nameOf(skill), path: skill.path, state, reason, code, evidence, tokens: 0 };
    rows.set(skill.identity, { skill, report });
  };

  const candidates = [...own, trial].flatMap((skills) => inOrderOf(host.namedBy.value, skills));
  for (const skill of candidates) {
    if (rows.has(skill.identity) || outOfReach(host, skill)) continue;
    const verdict = judge(host, skill);
    const isShadowed = verdict.state === 'described' && names.has(nameOf(skill)) && !host.listsNamesakes.value;
    add(skill, isShadowed ? absent('another skill has its name', host.listsNamesakes.evidence) : verdict);
    if (verdict.state === 'described') names.add(nameOf(skill));
  }
  for (const skill of candidates) if (!rows.has(skill.identity)) add(skill, outOfReach(host, skill)!);

  if (all.every(({ identity }) => rows.has(identity))) return [...rows.values()];

  // A copy that is kept for another host does not count as a skill that this host misses.
  const present = new Set([...rows.values()].map(({ skill }) => skill.name));
  for (const skill of all) {
    if (rows.has(skill.identity) || present.has(skill.name)) continue;
    add(skill, absent('not in a folder that it reads', host.projectFolders.evidence));
    present.add(skill.name);
  }
  return [...rows.values()];
}

function inOrderOf(field: Host['namedBy']['value'], skills: readonly FoundSkill[]): FoundSkill[] {
  return sortedByPath(skills, (skill) => skill[field]);
}

function applyBudget({ listing, fields }: Host, rows: readonly Row[]): void {
  const offered = rows.filter(({ report }) => report.state === 'described');
  const offers = offered.map(({ report: { name }, skill: { description, whenToUse, path, location } }) => ({
    name,
    description: fields.when_to_use && whenToUse ? `${description} - ${whenToUse}` : description,
    path,
    location,
  }));
  fitListing(listing.value, offers).forEach(({ state, tokens }, index) => {
    const row = Object.assign(offered[index].report, { state, tokens });
    if (state === 'described') return;
    const isByDesign = state === 'name-only' && listing.value.policy === 'names-only';
    row.reason = isByDesign ? 'it lists no descriptions by default' : 'past its listing budget';
    row.code = undefined;
    row.evidence = weakest(row.evidence, listing.evidence);
  });
}
