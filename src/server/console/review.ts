import { basename, dirname, sep } from 'node:path';
import { comparePaths, folderNameOf, isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { Capability } from '../../check/capabilities.ts';
import { fromFailure } from '../../check/check-skill.ts';
import { isConcern } from '../../check/codes.ts';
import type { Finding } from '../../check/finding.ts';
import { type Inspection, inspect } from '../../check/inspect.ts';
import { createJudge } from '../../check/judge.ts';
import { estimateTokens } from '../../format/estimate-tokens.ts';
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
  /** The codes of those findings that deserve a look before the skill is trusted. */
  concerns: string[];
  /** What the skill can run, by path in the skill. */
  capabilities: Capability[];
}

/** What `check` finds in one skill's own files, and what the catalog has to add. */
export async function reviewSkill(caller: ConsoleCaller, skill: Skill): Promise<Review> {
  const { location } = skill;
  const places = new Places([skill]);
  const { findings: found, capabilities } = await inspectVisible(caller.skills, skill);
  const checked = found.map((finding) => {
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
  const concerns = [...new Set(findings.map(({ code }) => code).filter(isConcern))];
  return { place: location, listedTokens: estimateTokens(skillLine(skill)), findings, concerns, capabilities };
}

/** The rules read through the caller's view, and never from the disk around the skill. */
async function inspectVisible(skills: SkillView, skill: Skill): Promise<Pick<Inspection, 'findings' | 'capabilities'>> {
  const { id, location } = skill;
  try {
    // The caller's own diagnostics tell of the files that were left out.
    const bundle = { ...(await skills.bundle(id)), diagnostics: [] };
    return await inspect(bundle, { mainFile: location, folder: folderNameOf({ location }) });
  } catch (error) {
    return { findings: createJudge({})([fromFailure(error)], location), capabilities: [] };
  }
}
