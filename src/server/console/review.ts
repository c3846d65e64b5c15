import { basename, dirname, sep } from 'node:path';
import { comparePaths, isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { Source } from '../../catalog/source.ts';
import { checkSkill } from '../../check/check-skill.ts';
import type { Finding } from '../../check/finding.ts';
import { createJudge } from '../../check/judge.ts';
import { estimateTokens } from '../../format/estimate-tokens.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { skillLine } from '../../skills/listing.ts';
import type { ConsoleCaller } from './caller.ts';
import { Places, type Problem } from './places.ts';
import { errorsFirst } from './problems.ts';

export type PlacedFinding = Problem & Partial<Pick<Finding, 'hint' | 'fixable' | 'excerpt' | 'hosts'>>;

export interface Review {
  /** The main file's path in its source. */
  place: string;
  /** What the skill costs a model as one line of a shortlist. */
  listedTokens: number;
  /** Errors first, then by position. */
  findings: PlacedFinding[];
}

/** What `check` finds in one skill's own files, and what the catalog has to add. */
export async function reviewSkill(caller: ConsoleCaller, skill: Skill): Promise<Review> {
  const { location } = skill;
  const places = new Places([skill]);
  const found = { source: sourceOf(caller.skills, skill.id), entry: { location, version: '' }, path: location };
  const checked = (await checkSkill(found, createJudge({}))).findings.map((finding) => {
    const { hint, fixable, excerpt, hosts } = finding;
    return { ...places.problemOf(finding), hint, fixable, excerpt, hosts };
  });

  const folder = isMainFile(basename(skill.path)) ? dirname(skill.path) + sep : undefined;
  const noted = (await caller.diagnostics())
    .filter(({ path }) => path === skill.path || (folder && path.startsWith(folder)))
    .map((diagnostic) => places.problemOf(diagnostic))
    .filter(({ code, place }) => !checked.some((finding) => finding.code === code && finding.place === place));
  const findings = [...checked, ...noted].sort(
    (a, b) => errorsFirst(a, b) || comparePaths(a.place, b.place) || (a.line ?? 0) - (b.line ?? 0),
  );
  return { place: location, listedTokens: estimateTokens(skillLine(skill)), findings };
}

/** Lets the rules read through the caller's view, and never from the disk around the skill. */
function sourceOf(skills: SkillView, id: string): Source {
  const pace = new Pace();
  return {
    label: id,
    scan: async () => ({ entries: [], diagnostics: [] }),
    files: async () => ({ files: (await skills.listing(id)).files, diagnostics: [] }),
    async read(_, path) {
      if (pace.due) await pace.rest();
      return skills.open(id, path);
    },
  };
}
