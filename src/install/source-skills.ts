import { basename, dirname, posix, sep } from 'node:path';
import { isFixture } from '../catalog/copies.ts';
import { slugOf, unprefixed } from '../catalog/ids.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { type Entry, MAIN_FILE, type RemotePlugin, type Scan, type Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { folderFinder, identify, type Identity } from '../skills/identify.ts';

const MAY_HIDE_A_SKILL = new Set(['link-leaves-source', 'dead-link', 'too-deep', 'submodule', 'misnamed-main-file']);

/** Diagnostics for skills that the source hides on purpose, or that it cannot list. */
const PASSED_OVER = new Set(['passed-over', 'remote-plugins', 'bad-manifest']);

interface Index {
  byLocation: Map<string, Identity>;
  /** By id, and where no id is in the way, by name as written. */
  byName: Map<string, Identity>;
  faults: Diagnostic[];
}

/** The skills that a scan has found. All main files are read only when a question cannot be answered from fewer. */
export class SourceSkills {
  readonly #source: Source;
  readonly #scan: Scan;
  readonly #counts: (entry: Entry) => boolean;
  readonly #entries: Map<string, Entry>;
  #byFolder: ReturnType<typeof folderFinder> | undefined;
  #locationsByFolder: Map<string, string> | undefined;
  #index: Promise<Index> | undefined;

  /** An entry for which `counts` is false is no part of the source. */
  constructor(source: Source, scan: Scan, counts: (entry: Entry) => boolean) {
    this.#source = source;
    this.#scan = scan;
    this.#counts = counts;
    this.#entries = new Map(scan.entries.map((entry) => [entry.location, entry]));
  }

  entry(location = ''): Entry | undefined {
    const entry = this.#entries.get(location);
    return entry && this.#counts(entry) ? entry : undefined;
  }

  has(location: string | undefined): boolean {
    return this.entry(location) !== undefined;
  }

  locations(): string[] {
    return [...this.#entries.keys()].filter((location) => this.has(location));
  }

  /** One location for each name that a skill's folder has. */
  get locationsByFolder(): ReadonlyMap<string, string> {
    return (this.#locationsByFolder ??= new Map(
      this.locations()
        .filter((location) => isMainFile(basename(location)) && !isFixture({ location }))
        .map((location) => [basename(dirname(location)), location]),
    ));
  }

  get remotePlugins(): RemotePlugin[] {
    return this.#scan.remotePlugins ?? [];
  }

  /** Of places that may hold skills and were not read. A path in the source is given as a location. */
  get warnings(): Diagnostic[] {
    return located(
      this.#scan.diagnostics.filter(({ code }) => PASSED_OVER.has(code)),
      this.#scan.entries,
    );
  }

  /** The skills that load. */
  async every(): Promise<Identity[]> {
    return [...(await this.#readAll()).byLocation.values()];
  }

  /** The skills that the source offers: each once, and no internal one or test fixture, unless it is locked. */
  async all(isLocked: (location: string) => boolean = () => false): Promise<Identity[]> {
    return withoutCopies(await this.every(), isLocked).filter((skill) => isOffered(skill) || isLocked(skill.location));
  }

  /** The skills that a user may mean by an id, a name, `plugin:skill` or a path in the source. */
  async meantBy(typed: string, isLocked: (location: string) => boolean): Promise<Identity[]> {
    const isPath = /^\.(\/|$)/.test(typed);
    const holder = isPath ? undefined : await this.find(typed);
    if (holder && typed.includes('/')) return [holder];
    if (holder) {
      const slug = unprefixed(holder.id);
      // A skill in a folder of its own name has first claim to the id, so only such skills need to be read.
      const isNamedAlike = (entry: Entry): boolean => this.#counts(entry) && slugOf(folderNameOf(entry) ?? '') === slug;
      const alike = this.#scan.entries.filter(isNamedAlike);
      const hasBetterRight = alike.some(({ location }) => location === holder.location);
      const rivals = hasBetterRight
        ? [...(await identify(this.#source, alike)).byLocation.values()]
        : await this.every();
      const namesakes = withoutCopies(
        rivals.filter(({ name }) => name === holder.name),
        isLocked,
      );
      const meant = namesakes.some(isOffered) ? namesakes.filter(isOffered) : namesakes;
      // An id that was worked out among fewer skills may have the wrong prefix, so look each skill up again.
      return Promise.all(
        meant.map(async ({ location }) => (location === holder.location ? holder : (await this.at(location))!)),
      );
    }
    const path = posix.normalize(typed);
    const there = (await this.at(posix.join(path, MAIN_FILE))) ?? (await this.at(path));
    if (there) return [there];
    const [, plugin, name] = /^([^:]+):(.+)$/.exec(typed) ?? [];
    const isMeant = (skill: Identity): boolean =>
      skill.plugin?.name === plugin && [unprefixed(skill.id), skill.name, folderNameOf(skill)].includes(name);
    const inPlugin = plugin ? (await this.every()).filter(isMeant) : [];
    return inPlugin.length > 1 ? inPlugin.filter(({ copyOf }) => !inPlugin.some(({ id }) => id === copyOf)) : inPlugin;
  }

  /** The skill at a location, if it loads. */
  async at(location: string | undefined): Promise<Identity | undefined> {
    const entry = this.entry(location);
    if (!entry) return undefined;
    const usual = await this.#findUsual(folderNameOf(entry) ?? '');
    return usual?.location === location ? usual : (await this.#readAll()).byLocation.get(entry.location);
  }

  /** By its id, or else by its name as written. */
  async find(id: string): Promise<Identity | undefined> {
    return (await this.#findUsual(id)) ?? (await this.#readAll()).byName.get(id.normalize());
  }

  /** Why skills of the source do not load, but for test fixtures. A path in the source is given as a location. */
  async faults(): Promise<Diagnostic[]> {
    return (await this.#readAll()).faults.filter(({ path }) => !isFixture({ location: path }));
  }

  /** The fault of the skill at a location, or in a folder of this name. A server names the skill in its message. */
  async faultOf(place: string): Promise<Diagnostic | undefined> {
    const folder = isMainFile(basename(place)) ? dirname(place) : place;
    return (await this.#readAll()).faults.find(
      ({ path, message }) =>
        path === place || `/${dirname(path)}`.endsWith(`/${folder}`) || message.startsWith(JSON.stringify(folder)),
    );
  }

  async #findUsual(id: string): Promise<Identity | undefined> {
    if (this.#index) return undefined;
    return (this.#byFolder ??= folderFinder(this.#source, this.#scan.entries, this.#counts))(id);
  }

  #readAll(): Promise<Index> {
    return (this.#index ??= indexOf(this.#source, { ...this.#scan, entries: this.#scan.entries.filter(this.#counts) }));
  }
}

async function indexOf(source: Source, { entries, diagnostics }: Scan): Promise<Index> {
  const { byLocation, faults } = await identify(source, entries);
  const skills = [...byLocation.values()];
  const byName = new Map(skills.toReversed().map((skill) => [skill.name.normalize(), skill]));
  for (const skill of skills) byName.set(skill.id, skill);

  const hiding = [...faults, ...diagnostics].filter(
    ({ severity, code }) => severity === 'error' || MAY_HIDE_A_SKILL.has(code),
  );
  return { byLocation, byName, faults: located(hiding, entries) };
}

function located(diagnostics: Diagnostic[], [first]: Entry[]): Diagnostic[] {
  const root = first?.file?.slice(0, -first.location.length) ?? '';
  return diagnostics.map((each) =>
    each.path.startsWith(root) ? { ...each, path: each.path.slice(root.length).replaceAll(sep, '/') } : each,
  );
}

const isOffered = (skill: Identity): boolean => !skill.isInternal && !isFixture(skill);

/** If a copy is locked and its original is not, keep the copy, so that a skill is never installed twice. */
function withoutCopies(skills: Identity[], isLocked: (location: string) => boolean): Identity[] {
  const lockedCopies = new Map(
    skills
      .filter((each) => each.copyOf && isLocked(each.location))
      .toReversed()
      .map((each) => [each.copyOf, each]),
  );
  return skills
    .filter(({ copyOf }) => !copyOf)
    .map((skill) => (isLocked(skill.location) ? skill : (lockedCopies.get(skill.id) ?? skill)));
}
