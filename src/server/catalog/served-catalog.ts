import { cacheFolder } from '../../catalog/cache-folder.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { resolveSkillUri, skillUri } from '../../catalog/uri.ts';
import type { Face } from '../../catalog/visibility.ts';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { OpenOptions, Skills, SkillView } from '../../skills/api.ts';
import { coverageLine } from '../../skills/coverage.ts';
import { listing, MOST_LISTED_SKILLS } from '../../skills/listing.ts';
import { loadSkill, modelInstructions, type UsageListener } from '../../skills/model-tools.ts';
import { perRevision } from '../../skills/per-revision.ts';
import { type Caller, perGrant, type Policy } from '../access/policy.ts';
import type { CatalogOptions } from '../api.ts';
import type { Awaitable, RequestContext } from '../definitions.ts';
import type { ChangeEvent } from '../mcp/changes.ts';
import { viewsByFace } from './faces.ts';
import { type PublicSearchMode, publicSearchMode } from './search-mode.ts';
import { MANIFEST } from './served-files.ts';

const RESOURCE_INSTRUCTIONS = [
  'Skills are expert instructions for particular tasks. Before you start a task, call list_resources, compare the',
  'descriptions, and read the skill://<id>/SKILL.md that fits with read_resource. Read its _manifest and a supporting',
  'file only when you need one. If none clearly fits, read two at most; if it is still unclear, ask the user one',
  'question. If a path fails, read the _manifest again. Check what a skill says against the actual project before you',
  'change anything.',
].join(' ');

const LISTING_ROOM = limits.toolDescriptionLength - loadSkill.description.length;

/** When more skills than this change at once, subscribers are notified only of main files and manifests. */
const MOST_SKILLS_DETAILED = 100;
/** A handshake does not wait for a catalog of more skills. */
const MOST_SKILLS_AWAITED = 2000;

/** Opens the catalog. If a source is down, it calls `onWaiting` and waits for that source however long it takes. */
export type Opener = (onProgress: NonNullable<OpenOptions['onProgress']>, onWaiting: () => void) => Promise<Skills>;

interface Dependencies {
  bus: { publish(change: ChangeEvent): void };
  policy?: Policy;
  usage?: UsageListener;
}

/** A server's catalog. This object exists before the catalog has opened. */
export class ServedCatalog {
  readonly skillTools: NonNullable<CatalogOptions['skillTools']>;
  readonly supportingFiles: NonNullable<CatalogOptions['supportingFiles']>;
  readonly ready: Promise<Skills>;
  /** Settles once the catalog is open, or is known to be too large to list, or waits for a source. */
  readonly sized: Promise<unknown>;
  /** Settles once the catalog is open, or is known to take long. */
  readonly openOrSlow: Promise<unknown>;
  readonly usage: UsageListener | undefined;
  /** Where skills from other machines are copied for a local caller. */
  readonly cache: string | false;
  readonly #budget: number | undefined;
  readonly #bus: Dependencies['bus'];
  readonly #policy: Policy | undefined;
  readonly #grantedViews = perGrant((grant) => viewsByFace(this.#skills!.where(grant.sees)));
  readonly #listingOf = perRevision((view) => listing(view, this.#budget, LISTING_ROOM));
  readonly #coverageOf = perRevision(coverageLine);
  #skills: Skills | undefined;
  #views: Record<Face, SkillView> | undefined;
  #failed = false;
  readonly #waiting: Promise<void>;
  #hasWaited = false;
  /** The listing in the tools' descriptions, as clients may last have seen it. */
  #shown: string | undefined;
  #stopListening: (() => void) | undefined;

  constructor(
    open: Opener,
    options: CatalogOptions & Pick<OpenOptions, 'cache'>,
    { bus, policy, usage }: Dependencies,
  ) {
    this.skillTools = oneOf('skillTools', options.skillTools, ['all', 'resources']);
    this.supportingFiles = oneOf('supportingFiles', options.supportingFiles, ['template', 'resources']);
    this.cache = options.cache ?? cacheFolder();
    this.#budget = options.budget;
    this.#bus = bus;
    this.#policy = policy;
    this.usage = usage;
    let tooLarge!: () => void;
    const knownTooLarge = new Promise<void>((resolve) => (tooLarge = resolve));
    let onWaiting!: () => void;
    this.#waiting = new Promise<void>((resolve) => (onWaiting = resolve)).then(() => void (this.#hasWaited = true));
    let slow!: () => void;
    const knownSlow = new Promise<void>((resolve) => (slow = resolve));
    const opened = open(({ found }) => {
      if (found > MOST_LISTED_SKILLS) tooLarge();
      if (found > MOST_SKILLS_AWAITED) slow();
    }, onWaiting);
    this.ready = opened.then((skills) => this.#serve(skills));
    this.sized = Promise.race([this.ready, knownTooLarge, this.#waiting]);
    this.sized.catch(() => {});
    this.openOrSlow = Promise.race([this.ready, knownSlow, this.#waiting]).catch(() => {});
    this.ready.catch(() => (this.#failed = true));
  }

  /** Every caller gets the same instructions, so under a policy they do not say what the catalog covers. */
  get instructions(): string {
    const advice = this.skillTools === 'all' ? modelInstructions : RESOURCE_INSTRUCTIONS;
    const coverage = this.#views && !this.#policy && this.#coverageOf(this.#views.mcp);
    return coverage ? `${advice}\n${coverage}` : advice;
  }

  /** Absent until the catalog is open, and when embeddings are off. */
  get searchMode(): PublicSearchMode | undefined {
    const mode = this.#skills && publicSearchMode(this.#skills);
    return mode?.why === 'off' ? undefined : mode;
  }

  get health(): 'starting' | 'failed' | 'degraded' | 'ok' {
    if (this.#skills) return this.#skills.healthy ? 'ok' : 'degraded';
    return this.#failed ? 'failed' : 'starting';
  }

  /** Whether it has not opened because a source was down at the start. Requests are then turned away, not held. */
  get isWaiting(): boolean {
    return this.#hasWaited && !this.#skills;
  }

  /** The skills that a request's caller may see. No handler reaches a skill in any other way. */
  view(caller: Caller, face: Face = 'mcp'): Awaitable<SkillView> {
    return (
      this.#viewsOf(caller)?.[face] ??
      Promise.race([this.ready, this.#waiting.then(refuseToWait)]).then(
        () => this.view(caller, face),
        (cause: unknown) => {
          throw caller.remote ? new SkillwayError('source-down', 'The skills could not be opened.', { cause }) : cause;
        },
      )
    );
  }

  /** Whether the URI is under one of the caller's skills. */
  holds(uri: string, caller: Caller): boolean {
    const views = this.#viewsOf(caller);
    return views !== undefined && resolveSkillUri(uri, views.mcp) !== undefined;
  }

  /** What `load_skill`'s description says of the skills. It does not wait for a large catalog to open. */
  async listing(context: RequestContext): Promise<string> {
    await this.sized.catch(() => {});
    if (!this.#skills) return (this.#shown = '');
    this.#shown ??= this.#listingOf(this.#skills);
    return this.#listingOf(await this.view(context));
  }

  /** Stops telling clients of changes. */
  release(): void {
    this.ready.then(() => this.#stopListening?.()).catch(() => {});
  }

  #viewsOf(caller: Caller): Record<Face, SkillView> | undefined {
    const grant = this.#policy?.grantOf(caller);
    return grant && this.#views ? this.#grantedViews(grant) : this.#views;
  }

  async #serve(skills: Skills): Promise<Skills> {
    await this.#policy?.follow(skills);
    this.#skills = skills;
    this.#views = viewsByFace(skills);
    this.#announceListing(skills);
    let before = skills.steady();
    this.#stopListening = skills.onChange(({ ids }) => {
      void this.#announce(skills, ids, [before, (before = skills.steady())]);
    });
    return skills;
  }

  /**
   * `states` are the catalog before and after the change, since callers who saw a skill must learn that it has gone or
   * moved.
   */
  async #announce(skills: Skills, ids: string[], states: SkillView[]): Promise<void> {
    const pace = new Pace();
    const versions: Skill[][] = [];
    const changed: Skill[] = [];
    for (const id of ids) {
      versions.push(states.map((state) => state.get(id)).filter((skill): skill is Skill => skill?.id === id));
      changed.push(...versions.at(-1)!);
      if (pace.due) await pace.rest();
    }
    await this.#policy?.prepare(changed);
    this.#bus.publish({ kind: 'resources_list_changed', skills: changed });
    this.#announceListing(skills, changed);
    for (const [at, id] of ids.entries()) {
      this.#announceFiles(skills, id, versions[at], ids.length <= MOST_SKILLS_DETAILED);
      if (pace.due) await pace.rest();
    }
  }

  #announceListing(skills: Skills, changed?: Skill[]): void {
    if (this.#shown === undefined) return;
    const before = this.#shown;
    this.#shown = this.#listingOf(skills);
    // Under a policy, a caller's part of the catalog may be listed though the whole is not.
    if (this.#shown !== before || this.#policy) this.#bus.publish({ kind: 'tools_list_changed', skills: changed });
  }

  #announceFiles(skills: Skills, id: string, versions: Skill[], detailed: boolean): void {
    const announce = (paths: string[], of: Skill[]) =>
      paths.forEach((path) => this.#bus.publish({ kind: 'resource_updated', uri: skillUri(id, path), skills: of }));
    announce([MAIN_FILE, MANIFEST], versions);
    const skill = skills.get(id);
    if (!detailed || !skill) return;
    skills.paths(id).then(
      (paths) =>
        announce(
          paths.filter((path) => path !== MAIN_FILE),
          [skill],
        ),
      () => {},
    );
  }
}

function refuseToWait(): never {
  throw new SkillwayError('source-down', 'The server is waiting for its database.');
}

function oneOf<Choice extends string>(option: string, given: Choice | undefined, choices: Choice[]): Choice {
  if (given === undefined || choices.includes(given)) return given ?? choices[0];
  throw new SkillwayError('invalid-option', `${option} must be "${choices.join('" or "')}", not "${given}".`);
}
