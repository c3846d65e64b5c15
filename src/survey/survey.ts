import { setTimeout as pause } from 'node:timers/promises';
import { folderNameOf } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { fromFailure } from '../check/check-skill.ts';
import type { Finding } from '../check/finding.ts';
import { type Inspection, inspect } from '../check/inspect.ts';
import { createJudge } from '../check/judge.ts';
import { Pace } from '../pace.ts';
import type { Skills, SkillView } from '../skills/api.ts';
import { listOf } from '../skills/per-revision.ts';
import { withNeighbourhood } from './around.ts';
import { type Overlap, overlapOf } from './overlaps.ts';

/** A small catalog is surveyed within this time, so its first answer is whole. */
const WAIT_MS = 700;
/** The survey stops when nobody has asked for it for this long. */
const UNATTENDED_MS = 30_000;

/** The rules read the skill through the view. Outside the skill, they learn only whether a path exists. */
export async function inspectServed(
  skills: SkillView,
  skill: Skill,
): Promise<Pick<Inspection, 'findings' | 'capabilities'>> {
  const { id, location } = skill;
  try {
    // The catalog's own diagnostics tell of the files that were left out.
    const bundle = { ...(await skills.bundle(id)), diagnostics: [] };
    return await withNeighbourhood(skills, skill, (isAround) =>
      inspect(bundle, { mainFile: location, folder: folderNameOf({ location }), isAround }),
    );
  } catch (error) {
    return { findings: createJudge({})([fromFailure(error)], location), capabilities: [] };
  }
}

/** Inspects every skill of a catalog and finds its competitors, between requests and only while somebody asks. */
export class Survey {
  readonly #skills: Skills;
  readonly #findings = new WeakMap<Skill, Finding[]>();
  /** Any change can bring a skill a new competitor, so each is found again for every revision. */
  readonly #overlaps = new WeakMap<Skill, { revision: number; overlap?: Overlap }>();
  #running: Promise<void> | undefined;
  #finishedRevision: number | undefined;
  #askedAt = 0;
  #progress = 0;

  constructor(skills: Skills) {
    this.#skills = skills;
    skills.onChange(({ ids }) => {
      this.#finishedRevision = undefined;
      for (const skill of ids.flatMap((id) => skills.get(id) ?? [])) this.#findings.delete(skill);
    });
  }

  /** Undefined until the skill has been inspected. */
  findingsOf(skill: Skill): Finding[] | undefined {
    return this.#findings.get(skill);
  }

  overlapOf(skill: Skill): Overlap | undefined {
    return this.#overlaps.get(skill)?.overlap;
  }

  /** Brings the survey up to date. If that takes long, resolves to the share that is done, and the work goes on. */
  async update(): Promise<number | undefined> {
    this.#askedAt = Date.now();
    if (this.#finishedRevision === this.#skills.revision) return undefined;
    this.#running ??= this.#run().finally(() => (this.#running = undefined));
    await Promise.race([this.#running, pause(WAIT_MS, undefined, { ref: false })]);
    return this.#finishedRevision === this.#skills.revision ? undefined : this.#progress;
  }

  async #run(): Promise<void> {
    const { revision } = this.#skills;
    const [all, corpus, pace] = [listOf(this.#skills), this.#skills.corpus(), new Pace()];
    for (const [at, skill] of all.entries()) {
      if (Date.now() - this.#askedAt > UNATTENDED_MS) return;
      this.#progress = at / all.length;
      if (!this.#findings.has(skill)) this.#findings.set(skill, (await inspectServed(this.#skills, skill)).findings);
      if (this.#overlaps.get(skill)?.revision !== revision)
        this.#overlaps.set(skill, { revision, overlap: overlapOf(skill, corpus) });
      // A survey that nobody waits for does not keep the process alive.
      if (pace.due) await pause(1, undefined, { ref: false }).then(() => pace.rest());
    }
    if (all.every((skill) => this.#findings.has(skill))) this.#finishedRevision = revision;
  }
}
