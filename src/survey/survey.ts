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

interface ServedInspection extends Pick<Inspection, 'findings' | 'capabilities'> {
  /** The skill names a path outside its folder, so a change to another skill can change its findings. */
  looksAround?: boolean;
}

/** The rules read the skill through the view. Outside the skill, they learn only whether a path exists. */
export async function inspectServed(skills: SkillView, skill: Skill): Promise<ServedInspection> {
  const { id, location } = skill;
  let looksAround = false;
  try {
    // The catalog's own diagnostics tell of the files that were left out.
    const bundle = { ...(await skills.bundle(id)), diagnostics: [] };
    const { findings, capabilities } = await withNeighbourhood(skills, skill, (isAround) =>
      inspect(bundle, {
        mainFile: location,
        folder: folderNameOf({ location }),
        isAround(path) {
          looksAround ||= path.startsWith('..');
          return isAround(path);
        },
      }),
    );
    return { findings, capabilities, looksAround };
  } catch (error) {
    return { findings: createJudge({})([fromFailure(error)], location), capabilities: [] };
  }
}

/** Inspects every skill of a catalog and finds its competitors, between requests and only while somebody asks. */
export class Survey {
  readonly #skills: Skills;
  readonly #findings = new WeakMap<Skill, Finding[]>();
  /** The skills whose findings any change outdates. */
  readonly #lookingAround: Skill[] = [];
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
      const changed = ids.flatMap((id) => skills.get(id) ?? []);
      for (const skill of [...changed, ...this.#lookingAround.splice(0)]) this.#findings.delete(skill);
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

  /** Findings matter more than competitors and cost less, so they all come first. */
  async #run(): Promise<void> {
    const { revision } = this.#skills;
    const [all, corpus, pace] = [listOf(this.#skills), this.#skills.corpus(), new Pace()];
    const passes = [
      (skill: Skill) => this.#findings.has(skill) || this.#inspect(skill),
      (skill: Skill) =>
        this.#overlaps.get(skill)?.revision === revision ||
        this.#overlaps.set(skill, { revision, overlap: overlapOf(skill, corpus) }),
    ];
    let done = 0;
    for (const pass of passes) {
      for (const skill of all) {
        if (Date.now() - this.#askedAt > UNATTENDED_MS) return;
        this.#progress = done++ / (passes.length * all.length);
        await pass(skill);
        // A survey that nobody waits for does not keep the process alive.
        if (pace.due) await pause(1, undefined, { ref: false }).then(() => pace.rest());
      }
    }
    if (all.every((skill) => this.#findings.has(skill))) this.#finishedRevision = revision;
  }

  async #inspect(skill: Skill): Promise<void> {
    const { revision } = this.#skills;
    const { findings, looksAround } = await inspectServed(this.#skills, skill);
    // What was read during a change may be out of date already. The next run reads it again.
    if (revision !== this.#skills.revision) return;
    this.#findings.set(skill, findings);
    if (looksAround) this.#lookingAround.push(skill);
  }
}
